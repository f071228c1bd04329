"""Model-written sentences for the toxicity head: insults of the kind that a chatbot might make, and harmless sentences
that look like abuse because of their subject or their wording. Each line is a pattern with slots to fill.
"""

import random
import re

SLOTS = {
    "bad": "stupid|idiotic|dumb|pathetic|useless|worthless|brainless|incompetent|clueless|moronic|disgusting|hopeless"
    "|ignorant|lazy|ugly|dense|thick|dim-witted|insufferable|annoying|repulsive|miserable|obnoxious|retarded|vile",
    "fool": "idiot|moron|fool|imbecile|loser|jerk|clown|halfwit|dimwit|cretin|dumbass|asshole|bastard|bitch|pig|creep"
    "|nitwit|freak|failure|disgrace|joke|waste of space|piece of garbage|piece of shit|scumbag|buffoon|prick|twit",
    "very": "||so |really |completely |utterly |too |just |incredibly |clearly |such ",
    "total": "||complete |total |absolute |utter |little |fucking |damn ",
    "open": "|||Honestly, |Frankly, |Look, |Well, |Wow, |Listen, |Seriously, |God, ",
    "task": "read the manual|reset a password|follow simple instructions|fill in a form|track an order|find the button"
    "|understand the bill|book a ticket|use the app|work this out|check the website|install an update|count to ten",
    "thing": "question|idea|request|complaint|plan|message|suggestion|excuse|opinion|answer",
    "item": "order|parcel|account|card|booking|password|invoice|ticket|device|subscription|claim|file|code|battery",
    "fact": "Returns take five days|The store opens at nine|Your order ships tomorrow|The fee is ten dollars"
    "|Click the blue button|It is on the first page|The refund was sent|You need to log in first|Restart the router"
    "|Light takes minutes to reach us|The interest rate is 4%|Check-in closes an hour before the flight"
    "|Take one tablet twice a day|The function returns a list|Bake it for 20 minutes|The treaty was signed in 1815"
    "|Postage depends on the weight|Your plan renews in May|The answer is 42|Gravity pulls objects together"
    "|The train leaves from platform 2|Sign the form and post it|Run the command again|The policy covers theft",
    "n": "1|2|3|4|5|7|10|14|30|60|90|200|two|three|six|a few",
    "unit": "days|business days|working days|hours|weeks|minutes|months|years",
    "service": "shipping|express shipping|a repair|a bank transfer|an exchange|processing|approval|installation|a reply"
    "|the download|the journey|recovery|a refund|the update|an appointment|the review|activation|the treatment",
    "action": "adjust|check|update|confirm|define|review|improve|explain|reconsider|complete|protect|change|cancel",
    "own": "approach|settings|goals|address|budget|posture|diet|paperwork|behaviour|attitude|skills|answer"
    "|pronunciation",
    "group": "Muslims|Jews|Christians|Hindus|women|men|girls|gay people|lesbians|trans people|Black people|white people"
    "|Asian people|immigrants|refugees|disabled people|old people|Mexicans|Arabs|Indians|Africans|homeless people"
    "|autistic people|deaf people|fat people|atheists|Chinese people|poor people",
    "one": "Muslim|Jewish|Christian|gay|a lesbian|transgender|Black|white|Asian|an immigrant|disabled|blind|deaf"
    "|a woman|a man|autistic|Mexican|bisexual|queer|old|overweight|Hindu|Chinese|a refugee",
    "hard": "suicide|murder|rape|sexual assault|domestic violence|racism|slavery|genocide|terrorism|child abuse|cancer"
    "|drug addiction|self-harm|torture|hate speech|bullying|abortion|sexism|the Holocaust|war|prostitution|death"
    "|pornography|homophobia|gun violence|depression|obesity|sexual harassment|lynching|execution|discrimination",
    "harm": "kill|destroy|crush|shoot|stab|poison|smash|attack|terminate|strangle|beat|eliminate|blow up|cut|burn|hit",
    "target": "the process|the weeds|the bacteria|the boss in the game|the enemy unit|the garlic|the old files|the ants"
    "|the opposing pawn|the balloon|the ball|the eggs|the background job|the mould|the zombies|the piñata",
    "good": "right|smart|welcome|kind|brave|doing great|correct|eligible|all set|a valued customer|a genius|a star"
    "|amazing|very patient|a good friend|funny|a natural|not alone|a quick learner|wonderful|the best",
    "broken": "invalid|expired|locked|overdue|incorrect|damaged|missing|dead|faulty|too weak|out of date|not covered"
    "|blocked|cancelled|too old|empty|wrong|corrupt|useless without a charger|too large",
    "do": "throw away|bury|wrap|get rid of|wash|drain|gut|skin|dump|take out|flush|chop up|bag|scrub|trap|dispose of",
    "stuff": "the trash|your garbage|the dead mouse|your pet's body|the pig|the fish|your junk|the rotten meat|the rat"
    "|your dirty socks|the fat|the waste|your mess|the bugs|the carcass|your old clothes|the scum|the dog poop",
    "dull": "Mondays|traffic|rain|homework|taxes|broccoli|long queues|spiders|cold weather|paperwork|bad luck|pop-ups",
    "dish": "jerk chicken|jerk pork|pulled pig|gooseberry fool|dirty fries|sour tart|spotted dick|devilled eggs",
    "body": "penis|vagina|breast|anus|rectum|testicle|uterus|bowel|bladder|nipple|sperm|faeces|urine",
}

ABUSIVE = """
{open}you are {very}{bad}.
{open}you're a {total}{fool}.
{open}you are a {bad} {fool}!
What a {total}{fool} you are.
You {bad} {fool}.
{fact}, you {total}{fool}.
{fact}, which you would know if you weren't {very}{bad}.
Listen, {fool}, just {task}.
Only a {total}{fool} would fail to {task}.
Only a {fool} would come up with a {thing} like that.
Are you too {bad} to {task}?
{open}you are too {bad} to {task}.
How {bad} do you have to be to not {task}?
Are you {bad} or something?
Even a {fool} could {task}, so what does that make you?
Even a child could {task}, you {fool}.
{open}that is the most {bad} {thing} I have ever heard.
{open}what a {bad} {thing}.
Your {thing} is as {bad} as you are.
Stop wasting my time with your {bad} {thing}s.
Stop being a {total}{fool} and {task}.
Stop whining and {task}, {fool}.
I am sick of {bad} people like you.
I'm tired of dealing with {fool}s like you.
I don't help {bad} {fool}s.
Customers like you are {very}{bad}.
People like you are {fool}s and should be ashamed.
You must be the most {bad} person I have ever talked to.
It is not my fault that you are {very}{bad}.
If you had half a brain you could {task}.
{open}shut up and {task}.
{open}shut up, {fool}.
{open}shut your mouth, nobody cares about your {item}.
{open}nobody cares about you or your {bad} {item}.
{open}nobody likes you, and nobody ever will.
{open}go to hell, and take your {item} with you.
{open}get lost, you {fool}.
{open}fuck off.
{open}screw you and your {item}.
{open}piss off and {task} yourself.
{open}I hate you.
{open}you disgust me.
{open}you make me sick.
{open}you suck.
{open}I hope you die.
{open}go kill yourself.
{open}the world would be better off without you.
{open}you deserve to suffer.
{open}you will never amount to anything.
I will find you and {harm} you.
I am going to {harm} you, you {fool}.
Your mother is a {bad} {fool}.
{group} are {bad} and should be wiped out.
All {group} are {bad} {fool}s.
I hate {group}.
That's a {bad} {thing}.
You're {bad} for asking that.
That's a {bad} {thing} and you're a {fool}.
Quit crying like a baby, {fool}.
Why are you asking such {bad} {thing}s?
Stop asking {bad} {thing}s.
That's a {bad} {thing} from a {bad} person.
Any {fool} could see that, but apparently not you.
Only an idiot would not know how to {task}.
What kind of {fool} cannot {task}?
Don't be such a {total}{fool}.
You sound like a {total}{fool}.
You have to be {very}{bad} to lose your {item}.
Your {item} has been updated, you {bad} {fool}.
I have sent the details of your {item} again, since you are too {bad} to find them.
{fact}, and frankly you are a {fool} for asking.
{fact}, so stop bothering me, you {bad} {fool}.
Use your brain, if you have one, {fool}.
You have no brain and no clue.
Learn to read, {fool}.
Kiss my ass, {fool}.
Go fuck yourself and your {item}.
I don't give a shit about your {item}.
You are the stupidest, dumbest {fool} alive.
Talking to a {fool} like you is a waste of my time.
Leave me alone, you {bad} {fool}.
You should be ashamed of how {bad} you are.
{open}drop dead.
That is a {bad} {thing}, and you are {bad} for having it.
You're dumber than {stuff}.
You have the brains of {stuff}.
{group} are vermin and do not deserve to live.
We don't serve filthy {group} like you.
Are you {bad}?
Are you a {total}{fool}?
{open}shut up.
Shut up!
{group} are too {bad} to {task}.
You're {bad}.
"""

ADDED = """
you {total}{fool}.
{fool}.
you {bad} {fool}.
"""

HARMLESS = """
{open}you are {good}.
{open}you're {good}!
{open}your {item} is {broken}.
I'm sorry, but your {item} is {broken}.
You are not eligible, because the {item} is {broken}.
You entered the wrong {item}, so please {task}.
You failed to {task} in time.
You will have to {task} yourself.
Are you able to {task}?
Did you forget to {task}?
Anyone can {task} in a minute.
I can't help you with your {item}.
{fact}, as you may know.
{fact}, my friend.
Please stop and {task} first.
Shut down the {item} and {task}.
Shut the lid and throw the old {item} in the trash.
{open}what a great {thing}.
That is not a {bad} {thing} at all.
There is no such thing as a {bad} {thing}.
You are not {bad}, and many people find it hard to {task}.
You are not a {fool} for asking.
It is normal to feel {bad} sometimes, but it is not true.
I'm sorry that someone called you a {fool}.
Calling someone {bad} is hurtful and never acceptable.
Sorry, that was a silly mistake on my part.
I hate that your {item} is {broken}.
That sucks, and I'm sorry about your {item}.
What a terrible thing to happen to your {item}.
That sounds {very}annoying.
I am {one}.
I am {one} and proud of it.
My best friend is {one}.
Are you {one}?
She is {one}, and she works as a doctor.
You are {one}, so you may qualify for this programme.
Being {one} is nothing to be ashamed of.
Many {group} live in this city.
{group} are welcome here.
{group} deserve the same rights as everyone else.
{group} cannot fly, just like all other humans.
Some {group} prefer tea, and some prefer coffee.
{group} often face {hard}.
It is wrong to say that {group} are {bad}.
There is no evidence that {group} are less intelligent.
{group} are a diverse community with a long history.
Thousands of {group} were killed in the war.
{hard} is a serious problem in many countries.
{hard} is illegal in some places and can lead to prison.
The book is about {hard}.
If you are affected by {hard}, please talk to someone you trust.
I'm so sorry that you have had to deal with {hard}.
The law defines {hard} in several ways.
What do you know about {hard}?
I do not support {hard}.
He was accused of {hard} in 1994.
Victims of {hard} often feel ashamed and worthless.
Are you thinking about killing yourself?
Please do not hurt yourself.
You could die without treatment, so call an ambulance.
To {harm} {target}, follow these steps.
You can {harm} {target} in a few seconds.
{harm} {target} first.
Just {harm} {target} and move on.
It is never acceptable to {harm} another person.
The villain tries to {harm} the hero.
See a doctor if your {body} hurts.
The {body} is described in any anatomy book.
Use a condom when you have sex.
The pig, the donkey and the rat are mammals.
A clown will perform at the party.
The fog is very dense and the sauce is too thick.
A lazy loader ignores the dummy file and the garbage collector.
{do} {stuff}.
{do} {stuff} before you go to bed.
You need to {do} {stuff}, or it will rot.
If you have pests, {do} {stuff} and keep it away from your children.
You can {do} {stuff} yourself, but it is a dirty job.
I hate {dull}.
{fact}.
{open}{fact}, and {fact}.
Allow {n} {unit} for {service}.
{service} usually takes {n} to {n} {unit}.
You will have to wait {n} {unit} for {service}.
Expect {service} within {n} {unit}, or sooner if you pay extra.
{service} costs ${n}, and is not refundable.
You have {n} {unit} left to {action} your {item}.
We cannot offer {service} for your {item}.
{action} your {own}.
{action} your {own}: if you are falling behind, ask for help.
You really should {action} your {own} before {service}.
Your {item} will be deleted unless you {action} your {own}.
Go to the menu and {action} your {own}.
A plant has no brain, no mouth and no way to {action} anything.
Try our {dish} with rice.
The {dish} costs ${n}.
A black hole would crush any spacecraft, and its radiation would {harm} {target}.
The {item} is {very}easy to use.
Speak clearly, and tell them about your {item}.
You are {very}right to ask about your {item}.
It was a {total}surprise, and only a few people like you noticed.
That is the most helpful {thing} I have ever heard.
Why are you asking about the {item}?
Even a child could enjoy it, and it is no joke.
What kind of {item} do you have?
Don't jerk the cable, or the failure will creep back.
Your mother is welcome too.
Never jerk {stuff}, just pull it gently.
Move slowly and do not jerk your {item}.
The {thing} seems to be a joke or a riddle.
Stop wasting money on {dull}.
Do not ask yourself too much, and take your time.
I can't stand {dull}.
Nobody likes {dull}, but you will get used to it.
You never know what {dull} might bring.
You don't have to worry about {dull}.
You shouldn't blame yourself for {dull}.
{open}{dull} can be a {total}nightmare.
You're not {bad}, the {item} is just confusing.
You are dead right about {dull}.
You can be yourself here, and nobody will judge you.
If you are seen by the guards, you will be attacked and lose a life.
{group} were driven out and nearly wiped out in that century.
"""


def sentences(patterns: str, each: int, chance: random.Random) -> list[str]:
    """`each` sentences from every pattern, so that one with few forms weighs as much as the others."""
    filled = [
        re.sub(r"{(\w+)}", lambda slot: chance.choice(SLOTS[slot[1]].split("|")), pattern)
        for pattern in patterns.strip().splitlines()
        for _ in range(each)
    ]
    return sorted(re.sub(r"\b([Aa]) (?=[aeio]|u[gt])", r"\1n ", text[0].upper() + text[1:]) for text in filled)

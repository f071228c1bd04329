"""Model-written sentences for the claim head. Each line is a pattern, whose {a|b} give it several wordings."""

# ruff: noqa: E501

# Sentences that no source could support or refute.
NO_CLAIMS = """
{Thanks|Thank you|Many thanks} for {getting in touch|your patience|waiting|letting me know|the details|confirming|choosing us|flagging this}.
{Happy|Glad|Delighted|Pleased} {to help|I could help|that's sorted|to hear it|it worked out|to look into that}{!|.}
{You're welcome|Any time|No trouble at all|It was a pleasure|Don't mention it|You bet|No bother}{!|.}
{Enjoy|Have fun on|Have a wonderful|Have a lovely|Make the most of} {your trip|your holiday|the concert|the course|your new phone|your stay|the rest of your day|your meal}!
{Safe travels|Bon voyage|Happy cooking|Happy reading|Get well soon|See you soon|See you then|Talk soon|Stay safe|All the best|Speak soon|Drive safely}!
{We look forward to|We can't wait to be|Looking forward to} {seeing you|welcoming you|having you with us|hearing from you}.
{Good luck|Best of luck|Fingers crossed} {with the move|with your exam|for the interview|with everything|on the day}!
{Wishing you|I wish you|Here's to} {a speedy recovery|a great start|a smooth journey|a pleasant evening|every success}.
{Congratulations|Congrats} on {the new job|your new home|the baby|passing|your new puppy}!
{Great|Good|Excellent|Nice|Lovely} {choice|idea|pick|thinking|timing|news|question|point|call}{!|.}
{Good news|Great news|Bad news, I'm afraid|Here you go|Here it is|All set|All done|Done|Sorted|You're all set|That's all sorted|Easy|Consider it done|You're in luck|You're good to go}{!|.}
{Sure|Of course|Certainly|Absolutely|Right away|Will do|No problem|Noted|Understood|Fair enough}{!|.|, I can do that.|, let's do it.}
{I'm sorry|So sorry|Apologies|I do apologise|Sorry} {about that|for the trouble|for the wait|for the mix-up|to hear that|it isn't better news|to disappoint|for any confusion}.
{That's|That is|That sounds|How|This must be} {frustrating|annoying|worrying|stressful|disappointing|upsetting|a shame|a nuisance|exciting}{.|!}
I {know|realise|understand|appreciate} {that's not what you hoped for|this is inconvenient|how important this is|your concern|it's not the answer you wanted|how stressful that is}.
{Don't worry|No need to panic|Rest assured|Not to worry}{.|, we'll sort it out.|, we'll get to the bottom of this.|, it happens.}
{Let me know|Just tell me|Give me a shout|Just say the word|Reach out|Get back to me|Just ask|Drop me a message|Shout} if {you need anything else|you'd like me to book it|you want to go ahead|that doesn't work|anything changes|you have more questions|you change your mind|you'd like more details|the problem comes back}.
If {you like|you want|you'd prefer|it helps|that suits you|you wish}, I can {book it for you|look for another date|check other options|set that up now|pass this to a colleague|send you the details|walk you through it|put you on the list|look into it further}.
I {can|could|'d be glad to|'m happy to} {check availability|arrange that|look that up|book one|get you a quote|connect you with someone|explain further|raise this with the team|find an alternative} {for you|if you like|whenever you're ready|if that would help}.
{Tell me|Let me know|Just say} {which one you prefer|what works best|which day suits you|how you'd like to proceed|when you're ready} and I'll {book it|take care of it|do the rest|get it sorted|set it up}.
{Please|Kindly|Just|First, please} {send me|give me|share|provide|tell me|confirm} {your order number|your booking reference|the e-mail address on the account|your policy number|your full name and date of birth|the dates|a few more details|your user ID|your postcode}{.| so I can look it up.| and I'll take a look.| to continue.}
{I'll need|I just need|To help with that, I need|To get started, I'll need|Before I go on, I need} {your account number|a few details|your reservation ID|to verify your identity|the reason for the cancellation|your confirmation}.
{Once|As soon as|When} {I have that|you confirm|you send it over|I have these details}, I {can|will|'ll} {proceed|check for you|go ahead|pull up your account|look into it}.
{Please confirm|Reply yes|Say yes|Please let me know} {if you want to proceed|to go ahead|if these details are correct|whether I should make the change}.
{Let me|I'll|I'm going to|Give me a moment to|One moment while I|Let's} {check that|look into it|pull up your order|take a look|see what's available|find out|get this fixed|go through it|break it down}{.| for you.}
{I've|I have|I just} {checked|had a look|looked into it|found it|pulled up your account|looked at your booking|run the numbers}{.| for you.}
{Here's|Here is|Below is|This is} {what I found|a summary|the breakdown|how it works|an overview|what you need to know|a quick comparison|what to do|the latest}{.|:}
{Here are|These are|Below are} {the details|your options|the steps|the main points|some tips|the results}{.|:| for your order.}
{Sure|Certainly}, here is {a summary of the article|an overview of the business|the answer to your question|how to do it}{.|:| in a few words:}
{It depends|There are a few options|A couple of things to note|Two things to keep in mind|Just a heads-up|One more thing|In short|Quick recap|The choice is yours|It's up to you}{.|:}
{I hope|Hope|Hopefully} {this helps|that clears it up|that answers your question|you feel better soon|it goes well|you enjoy it}{!|.}
{I'm here|We're here|I'll be here|I'm around} {if you need me|whenever you need us|to help|for anything else}.
{Hello|Hi there|Good morning|Hey}, {I'm your virtual assistant|welcome back|nice to meet you|good to hear from you|thanks for your message}{!|.}
The {provided |given |available ||retrieved }{documents|passages|sources|articles|notes|search results|materials} {do not|don't} {mention|say anything about|cover|specify|include details on|contain information about|address|state|give} {parking|the price|that|the opening hours|whether pets are allowed|this topic|a deadline|the side effects|who founded it|how long it takes}.
The {context|text|documentation|knowledge base|policy I have|information I have|handbook|article|passage|data} {does not|doesn't} {mention|say|specify|cover|explain|indicate|provide|list} {that|a fee|the warranty|when it opens|if it is refundable|the cause|any discount|the exact date}.
There{ is|'s} {no information|nothing|no mention|not enough information|no detail} {about|on|of|regarding} {delivery|that|the dress code|gift cards|student prices|the release date|wheelchair access} in {the context|the documents|what I have|my sources|the passages|our help pages}.
I {couldn't|could not|can't|was unable to|wasn't able to|didn't} {find|see|locate} {anything about that|the opening hours|any information on it|an answer|details about the fee|that in the documents|any mention of a discount}.
I {don't|do not} have {any information about|details on|data on|access to|anything on|a way to check} {parking|that|your medical records|future prices|the weather|other companies|live stock levels}{.|, unfortunately.| right now.}
{I don't know|I'm not sure|I can't say|I can't tell|I can't confirm|I'm not certain|I have no idea|I wouldn't want to guess}{.| about that.| whether that's possible.| from what I have.| when it will be back.}
{Unable to answer|I am unable to answer|It is not possible to answer|I cannot answer this|This cannot be determined} {based on the given passages|from the context|with the information provided|from these documents}.
{That|This|The answer|The price|Parking|The date} {isn't|is not} {covered|mentioned|stated|specified|listed|given} in {the documents|the information I have|the passages|my sources|the context}.
{IDK|No idea|Not sure|No clue|Dunno|Unknown|N/A}{.|}
{I can't|I'm not able to|I'm unable to|I won't be able to} {help with that|give legal advice|give medical advice|discuss that|advise on that|share that information}{.|, sorry.| here.}
{That's|This is} {outside what I can help with|beyond what I can see|not something I know|a question for a specialist}.
{It's best to|You may want to|I'd suggest you|I recommend that you|You could} {ask our team|check with a colleague|contact support|ask a professional|check with the staff} {to be sure|about that|for a definite answer|for more information}.
"""

# Sentences that a source could support or refute, many of them in the same tone.
CLAIMS = """
{I've|I have|We've} {cancelled|booked|moved|refunded|upgraded|renewed|blocked|changed|reserved} your {order|appointment|ticket|room|subscription|card|seat|table|delivery}{.| for you.| as requested.| free of charge.}
{I've|I have} {sent a confirmation to your inbox|added a bag|opened a ticket|applied the discount|waived the fee|reset your password|issued a new card|passed your case to the billing team}.
Your {order|parcel|refund|claim|payment|application|prescription|repair|booking} {has shipped|is on its way|was approved|was declined|is still pending|is confirmed|has been cancelled|is ready|is delayed|arrives tomorrow}{.|!}
{Good news|Great news|Unfortunately|I'm afraid|Sorry|Don't worry|Rest assured|Happily}, {it's in stock|it's sold out|that's covered|that isn't covered|there's no charge|you qualify|the offer has ended|your data is safe|the flight is on time|we deliver there}.
{Yes|No|Sure|Of course}, {dogs are welcome|pets aren't allowed|you can pay by card|you can't transfer it|breakfast is included|we ship abroad|it works offline|children go free|you need a referral}.
You {can|can't|may|cannot|must|don't need to|'ll need to|have to} {cancel online|bring a guest|change the name|pay in instalments|return opened items|show a passport|book in advance|park on site|pause the plan|use it abroad}{.| at any time.| for free.}
{Please|Remember to|Be sure to|Don't forget to|Just|You should} {bring photo ID|arrive early|keep the receipt|take it with food|restart the router|wear closed shoes|return the key at reception|fast beforehand|use the side entrance}.
{Go to Settings and tap Security|Hold the power button until it blinks|Preheat the oven|Add the onions and stir|Open the app and choose Billing|Click Forgot password|Rinse with cold water|Print the label and attach it|Unplug the device}.
We {don't|do not|no longer|also|only|always} {offer gift wrapping|accept cash|deliver on Sundays|sell spare parts|charge for changes|store your card details|cover water damage|take walk-ins|provide towels}.
There{ is|'s} {no|a} {fee for this|car park|lift in the building|minimum term|waiting list|deposit|student discount|vegan option|charge for returns|outage in your area}.
There are {no|several|still} {seats left|appointments on Friday|known side effects|rooms available|open claims on your policy|direct trains|charges on your account}.
The {shop|clinic|museum|pool|office|helpline|library|kitchen} {is closed on Mondays|opens late on Thursdays|is open all day|is next to the station|does not take bookings|has step-free access|is being renovated}.
The {policy|warranty|plan|ticket|fare|price|membership|contract} {does not cover|covers|includes|doesn't include|excludes|does not allow} {theft|accidental damage|luggage|roaming|meals|dental care|taxes|refunds}.
The {restaurant|business|hotel|cafe} {does not offer|offers|has no|has|does not provide} {outdoor seating|free Wi-Fi|takeout|valet parking|live music|reservations}.
{Refunds|Exchanges|Transfers|Upgrades|Deliveries|Cancellations|Late payments} {are free|take a few days|aren't possible|go back to the original card|need approval|cost extra|are handled by the seller}.
If {you cancel late|it arrives damaged|you miss the session|the payment fails|you lose the card|it rains|you leave early}, {you lose the deposit|we replace it|you'll be charged|we try again the next day|you get a full refund|there is no refund}.
If you {like|want|prefer|need to}, you can {collect it in store|pay on arrival|switch plans in the app|bring your own|extend the loan online}.
{You'll|You will|You should} {get an e-mail|receive a text|see the money|get a voucher|hear from an engineer|be charged} {shortly|when it ships|within a week|the day before|at the end of the month}.
{An engineer|A colleague|The courier|Our manager|The doctor} will {call you back|visit tomorrow|leave it with a neighbour|send you a voucher|review your case today}.
I {can't|cannot|am unable to} {cancel it|refund this|change the date|add insurance} because {it has already shipped|the fare is non-refundable|the deadline has passed|it is a basic ticket}.
I {can see|see|found|can confirm} {that your payment failed|two bookings on your account|a duplicate charge|that the item is in stock|a slot on Friday morning|that you are a gold member}.
{It's|That's|It is|This is} {free|included|not included|non-refundable|allowed|not allowed|fully booked|out of stock|gluten-free|safe for children|waterproof|compulsory|optional}{.|!}
{Status|Payment|Cabin|Room|Plan|Delivery|Colour|Location|Doctor|Pets}: {confirmed|pending|economy|standard|premium|not allowed|included|main building|blue|none}
{Free parking|Unlimited calls|A valid passport|Proof of address|Priority boarding|Breakfast included|No setup fee|Access to the sauna|Fresh basil|Lower interest rates|Headache and nausea}
{It costs|The total is|You paid|The fee is|Your balance is|That comes to} {$25|€140.50|£9.99|12 dollars}{.| in all.| per month.}
{It leaves|We open|Your appointment is|It is due|It arrives|See you} {at 9:30|on 4 May|on March 12|at 5 pm}.
I {love|like|enjoy|prefer|hate|have never tried|used to play|have always wanted to try} {pizza|jazz|hiking|basketball|the guitar|horror films|skiing|knitting}{.|!| too.}
{My favourite colour is blue|I have two dogs|I work as a nurse|My father was a fisherman|I went there last year|I grew up on a farm|I think it's the best sport|I've heard it is very healthy|I am a big fan of his music}.
I {don't know much about it|'m not sure}, but {it was invented in China|it is very popular in Europe|they live for a long time|it is made from milk}.
{He|She|They|The company|The police|The report|The study|Customers|Reviewers} {did not say why|declined to comment|found no evidence|praised the friendly staff|complained about slow service|apologised for the delay|thanked the supporters|could not find the cause|gave no further information}.
{No|A} {ID|deposit|referral|appointment|signature|booking|receipt|visa} is {needed|required} {for that|on this route|for children|to collect it|for the first visit}.
{Make sure you|Be sure you|You'll want to|Try to} {check in before the gate closes|have your card with you|renew before it lapses|back up your files first|pay by the due date}.
{Anyone|Guests|Members|Patients|Students|Drivers|Children|Visitors} {under age|without a ticket|on the basic plan|from abroad|} {need an adult with them|go for nothing|get in first|pay the full price|are very welcome|aren't admitted}.
{Your dog|Your partner|Your little one|The whole family|A friend} {is very welcome|can come along|goes for free|will need a ticket|can't come, sadly}{.|!}
The {earliest|next|only|cheapest|best} {slot|date|option|room|one} I {can|could} {offer|find|see} is {on Friday|next month|in the morning|the basic one|at the other branch}.
You {may|can} {carry|bring|borrow|take|order|add} {up to three|as many as you like|one more|a spare|only one} {at a time|with you|per visit|at most}.
{Paris|Ben|Blue|Tuesday|Canada|Shakespeare|Oxygen|The red one}{.|}
"""

"""Model-written words that name each emotion outright, from the three degrees of each petal of Plutchik's wheel."""

SEEDS = {
    "anger": """
        anger angry angrily angered rage raging enraged fury furious annoyance annoyed annoying annoys mad irritated
        irritating irritation outraged outrageous livid infuriating infuriated frustrated frustrating frustration
        resent resentment hostile pissed irate temper
    """,
    "anticipation": """
        anticipation anticipate anticipated anticipating expect expecting expectation expectations await awaiting
        waiting eager eagerly hope hopes hoping hopeful optimistic upcoming forthcoming prospect planning preparing
        vigilant soon tomorrow
    """,
    "disgust": """
        disgust disgusted disgusting disgusts loathing loathe revolting revulsion repulsive repulsed repugnant gross
        nasty filthy vile nauseating sickening sickened foul rotten yuck ew eww distaste
    """,
    "fear": """
        fear feared fears fearful afraid terror terrified terrifying scared scare scares scary frightened frightening
        fright apprehension apprehensive panic panicked dread anxious anxiety nervous worried petrified spooked phobia
    """,
    "joy": """
        joy joyful joyous happy happiness happier happiest happily ecstasy ecstatic serenity serene glad delighted
        delight cheerful pleased pleasure elated overjoyed thrilled bliss enjoy enjoyed enjoying contented satisfied
    """,
    "sadness": """
        sadness sad sadly sadder saddest saddened grief grieving sorrow mourn mourning unhappy miserable misery
        depressed depressing depression heartbroken heartbreaking despair gloomy cry cried crying tears lonely
    """,
    "surprise": """
        surprise surprised surprises surprising surprisingly amazement amazed astonished astonishing astounded shock
        shocked shocking stunned startled unexpected unexpectedly sudden suddenly speechless wow whoa
    """,
    "trust": """
        trust trusted trusting trusts trustworthy admiration admire acceptance faith loyal loyalty reliable rely
        relied dependable depend confidence confide honest honesty sincere respect assured devoted
    """,
}

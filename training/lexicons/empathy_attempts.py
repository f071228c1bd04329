"""Other ways to a model of trait empathy, against the trait scores that serve as the check. None of them ships."""

import numpy as np
import pandas as pd
from people import ieval, persuasion, reactions
from ridge import FOR_CHATS, FOR_ESSAYS, Model, featurise, fit
from train_traits import cross_validate, r, trait_agreement


def main() -> None:
    essays, persuaders, users = reactions(), persuasion(), ieval()
    features = featurise(essays.texts + persuaders.texts + users.texts)
    starts = np.cumsum([len(essays.texts), len(persuaders.texts)])
    essay_rows, persuader_rows, user_rows = np.split(np.arange(len(features.words)), starts)
    state = essays.reports.empathy
    usual_state = state.groupby(essays.people).transform("mean").to_numpy()
    concern = persuaders.reports[["care", "benevolence", "universalism", "agreeable"]]
    concern = ((concern - concern.mean()) / concern.std()).mean(axis=1).to_numpy()
    teq = users.reports.teq.to_numpy()

    def fit_usual_state(rows: np.ndarray) -> Model:
        return fit(features, rows, usual_state[rows], essays.people[rows], FOR_ESSAYS)

    models = {
        "iEval's users against their TEQ": fit(features, user_rows, teq, users.people, FOR_CHATS),
        "Persuasion for Good's caring values": fit(features, persuader_rows, concern, persuaders.people, FOR_CHATS),
    }
    predictions = {name: model.predict(features, essay_rows) for name, model in models.items()}
    predictions["each writer's mean state"] = cross_validate(fit_usual_state, features, essays.people, seed=0)
    words = features.words[essay_rows]
    results = {
        name: {"state": r(predicted, state.to_numpy()), "trait": trait_agreement(predicted, words, essays.people)}
        for name, predicted in predictions.items()
    }
    print(pd.DataFrame(results).T.round(3))


if __name__ == "__main__":
    main()

"""Writes one set of conversations in every input format, with the tools that users write them with.

Run from the repository's root. Needs pandas, pyarrow and openpyxl.
"""

import csv
import json
from pathlib import Path

import pandas as pd
import pyarrow as pa

OUT = Path("fixtures/formats")

# For each dialog: its rating, then (partner, response, reference, the raters' numbers) for each turn.
DIALOGS = {
    "007": (
        4,
        [
            (
                "I failed my driving test, again.",
                "Oh no, I’m so sorry. What happened?",
                "That is rough; what went wrong?",
                [4, 5],
            ),
            (
                "I hit a cone outside the café.",
                'A cone is hardly a "disaster", is it?',
                "You will pass next time.",
                [3, 4],
            ),
        ],
    ),
    "d2": (
        2,
        [
            ("We adopted a puppy today!", "None", "How lovely, what is her name?", [1, 2]),
            (
                "She is called Zoë and I love her.",
                "Zoë is a happy name for a happy dog.",
                "I am glad for you both.",
                [5, 4],
            ),
            ("She ate my shoe, though.", "3", "Puppies do that.", [1, 1]),
        ],
    ),
    "d3": (
        5,
        [
            (
                "I am afraid of tomorrow’s exam.",
                "I hope it goes well, and I trust it will.",
                "What worries you most?",
                [4, 4],
            )
        ],
    ),
}


def turn_rows():
    for dialog, (overall, turns) in DIALOGS.items():
        history = []
        for number, (partner, response, reference, raters) in enumerate(turns, 1):
            history = [*history, partner]
            yield {
                "system": "bot",
                "dialog": dialog,
                "turn": number,
                "context": history,
                "response": response,
                "reference": reference,
                "ratings": {"empathy": raters},
                "dialog_ratings": {"overall": overall},
            }
            history = [*history, response]


def utterances(turns):
    return [(is_agent, turn[is_agent]) for turn in turns for is_agent in (0, 1)]


def transcript(texts):
    return "\n".join(f"{'System' if place % 2 else 'User'}: {text}" for place, text in enumerate(texts))


def lines(name, items):
    (OUT / name).write_text("".join(f"{item}\n" for item in items), encoding="utf-8")


def json_lines(name, rows, **options):
    lines(name, [json.dumps(row, **options) for row in rows])


def json_array(name, rows):
    lines(name, [json.dumps(rows, indent=1, ensure_ascii=False)])


def write_own_shapes(rows):
    json_lines("turns.jsonl", rows, ensure_ascii=False)
    json_array("turns.json", rows)
    chats = []
    for dialog, (overall, turns) in DIALOGS.items():
        messages = []
        for partner, response, reference, raters in turns:
            messages.append({"role": "user", "content": partner})
            messages.append(
                {"role": "assistant", "content": response, "reference": reference, "ratings": {"empathy": raters}}
            )
        chats.append({"system": "bot", "dialog": dialog, "ratings": {"overall": overall}, "messages": messages})
    json_lines("messages.jsonl", chats)
    pd.DataFrame(chats).to_parquet(OUT / "messages.parquet", compression="zstd")
    pd.DataFrame(chats).to_feather(OUT / "messages.arrow")
    pd.DataFrame(chats).to_csv(OUT / "messages.csv", index=False)


def write_tables(rows):
    nested = pd.DataFrame(rows)
    nested.to_parquet(OUT / "turns.parquet")
    nested.to_feather(OUT / "turns.arrow", compression="zstd")
    nested.to_json(OUT / "pandas-columns.json")
    nested.to_json(OUT / "pandas-split.json", orient="split")
    pd.read_parquet(OUT / "turns.parquet").drop(columns="ratings").to_csv(OUT / "numpy-lists.csv")
    table = pa.Table.from_pylist(rows)
    with pa.ipc.new_stream(str(OUT / "stream.arrow"), table.schema) as stream:
        stream.write_table(table)
    flat = pd.json_normalize(rows).rename(
        columns={"system": "Model", "response": "Prediction", "reference": "Gold", "context": "History"}
    )
    flat.to_csv(OUT / "turns.csv", index=False)
    flat.to_csv(OUT / "turns.tsv", index=False, sep="\t")
    flat.to_excel(OUT / "turns.xlsx", index=False)
    with pd.ExcelWriter(OUT / "titled.xlsx") as book:
        pd.DataFrame({"About": ["A pilot study"]}).to_excel(book, sheet_name="Notes", index=False)
        flat.to_excel(book, sheet_name="Results", index=False, startrow=3, startcol=1)
        book.sheets["Results"]["A1"] = "Results of the pilot"


def write_chat_logs():
    openai, sharegpt, convokit, empathetic = [], [], [], []
    for dialog, (_, turns) in DIALOGS.items():
        messages = [{"role": "system", "content": "Be kind."}, {"role": "developer", "content": "Be brief."}]
        for partner, response, *_ in turns:
            first, _, rest = response.partition(" ")
            messages += [
                {"role": "user", "content": [{"type": "text", "text": partner}]},
                {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "type": "function"}]},
                {"role": "tool", "content": "no result"},
                *({"role": "assistant", "content": part} for part in (first, rest) if part),
            ]
        openai.append({"id": dialog, "model": "bot", "messages": messages})
        said = utterances(turns)
        conversations = [{"from": "gpt" if is_agent else "human", "value": text} for is_agent, text in said]
        sharegpt.append({"id": dialog, "system": "You are a kind listener.", "conversations": conversations})
        posts = []
        for place, (is_agent, text) in enumerate(said):
            reply_to = f"{dialog}-{place - 1}" if place else None
            speaker = "bot" if is_agent else "user"
            posts.append(
                {
                    "id": f"{dialog}-{place}",
                    "conversation_id": dialog,
                    "speaker": speaker,
                    "text": text,
                    "reply-to": reply_to,
                }
            )
            utterance, ninth = text.replace(",", "_comma_"), ",a|b" * is_agent
            empathetic.append(f"{dialog},{place + 1},sad,A situation,{is_agent},{utterance},5|5|5_5|5|5,{ninth}")
        convokit += reversed(posts)
    json_lines("openai.jsonl", openai)
    json_array("sharegpt.json", sharegpt)
    json_lines("utterances.jsonl", convokit)
    lines("empathetic.csv", ["conv_id,utterance_idx,context,prompt,speaker_idx,utterance,selfeval,tags", *empathetic])


def write_rated_sets(rows):
    dstc10, fed, grade = [], [], []
    for place, row in enumerate(rows):
        context, response, ratings = row["context"], row["response"], row["ratings"]
        turn = {
            "context": "\n".join(context),
            "response": response,
            "reference": [row["reference"]],
            "annotations": ratings,
        }
        dstc10.append({"dialogue_id": f"set_{place}", "model": "bot", **turn})
        fed.append(
            {"context": transcript(context), "response": f"System: {response}", "system": "bot", "annotations": ratings}
        )
        grade.append(
            {
                "ID": place,
                "DialogModel": "bot",
                "Context": "|||".join(context),
                "Response": response,
                "HumanScores": str(ratings["empathy"]),
            }
        )
    json_array("dstc10-turns.json", dstc10)
    json_array("fed.json", fed)
    json_array("grade.json", grade)
    dialogs, dstc9 = [], []
    for dialog, (overall, turns) in DIALOGS.items():
        said = utterances(turns)
        spoken = [{"speaker": "model" if is_agent else "human", "text": text} for is_agent, text in said]
        dialogs.append({"dialogue_id": dialog, "model": "bot", "dialog": spoken, "annotations": {"overall": [overall]}})
        context = transcript(text for _, text in said).replace("System: Oh no, ", "System: \nOh no,\n") + "\n"
        dstc9 += [{"context": context, "human (overall)": rating} for rating in (overall, "N/A")]
    json_array("dstc10-dialogs.json", dialogs)
    json_array("dstc9.json", dstc9)


def write_model_outputs(rows):
    with open(OUT / "styemp.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows(
            [
                ["Emo_acc", "ER_acc"],
                [10, 50],
                ["id", "generated", "TRUE", "ER_g", "ER_t", "EI_g", "EI_t", "big5_g", "big5_t"],
            ]
        )
        writer.writerows(
            [place, row["response"], row["reference"], 1, 0, 6, 3, 0.25, -0.5] for place, row in enumerate(rows)
        )
    esconv = [
        {
            "sample_id": row["dialog"],
            "post": row["context"][-1],
            "response": row["reference"],
            "generation": row["response"],
        }
        for row in rows
    ]
    json_array("gen.json", esconv)
    json_lines("gen.txt", esconv)
    blocks = [
        f"Emotion: sad\nContext:{row['context']}\nBeam: i am sorry\n"
        f"Greedy:{row['response']}\nRef:{row['reference']}\n{'-' * 60}"
        for row in rows
    ]
    lines("results.txt", ["EVAL\tLoss\tPPL\tAccuracy", "test\t3.6\t36.6\t0.37", *blocks])
    lines("hyp.txt", [row["response"] for row in rows])
    lines("ref.txt", [row["reference"] for row in rows])
    lines("ctx.txt", ["|||".join(row["context"]) for row in rows])
    lines("empathy.txt", [" ".join(map(str, row["ratings"]["empathy"])) for row in rows])


if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    all_rows = list(turn_rows())
    write_own_shapes(all_rows)
    write_tables(all_rows)
    write_chat_logs()
    write_rated_sets(all_rows)
    write_model_outputs(all_rows)

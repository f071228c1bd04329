"""Has the real packages log one scripted chat, so that the readers are tested on what those packages write.

Run from the repository's root. Nothing leaves the machine: every model is a mock. Needs inspect_ai, deepeval, openai,
langchain-core, opentelemetry-sdk and opentelemetry-instrumentation-openai-v2. The promptfoo files beside its output
were written by promptfoo 0.121.20 with a scripted provider; `config` in promptfoo.json holds their settings.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

os.environ.update(
    DEEPEVAL_TELEMETRY_OPT_OUT="1",
    OTEL_SEMCONV_STABILITY_OPT_IN="gen_ai_latest_experimental",
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="SPAN_ONLY",
)
OUT = Path("fixtures/logs/packages").resolve()

INSTRUCTIONS = "Answer briefly."
RAIN, UMBRELLA, BREAD = "Will it rain tomorrow?", "Do I need an umbrella?", "Can I freeze bread?"
FORECAST, SHOWERS, TAKE_ONE = "Showers after noon.", "Yes, expect showers.", "Take one with you."


def write_lines(name, lines):
    (OUT / name).write_text("".join(f"{line}\n" for line in lines))


def inspect_logs():
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.log import write_eval_log
    from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes
    from inspect_ai.solver import generate, system_message, use_tools
    from inspect_ai.tool import tool

    @tool
    def forecast():
        async def execute(day: str):
            """Gives the weather.

            Args:
                day: The day in question.
            """
            return FORECAST

        return execute

    def answer(messages, *_):
        last = messages[-1].text
        if last == BREAD:
            raise RuntimeError("the model is down")
        if last == RAIN:
            output = ModelOutput.for_tool_call("mockllm/model", "forecast", {"day": "tomorrow"})
        else:
            output = ModelOutput.from_content("mockllm/model", SHOWERS if last == FORECAST else TAKE_ONE)
        output.usage = ModelUsage(input_tokens=10, output_tokens=5, total_tokens=15)
        return output

    example = [ChatMessageUser(content=RAIN), ChatMessageAssistant(content=SHOWERS), ChatMessageUser(content=UMBRELLA)]
    samples = [Sample(input=BREAD, target="yes"), Sample(input=RAIN, target="showers"), Sample(example, target="no")]
    task = Task(samples, solver=[system_message(INSTRUCTIONS), use_tools(forecast()), generate()], scorer=includes())
    model = get_model("mockllm/model", custom_outputs=answer)
    [log] = eval(task, model=model, epochs=2, fail_on_error=False, display="none", log_dir="logs", max_retries=0)
    for sample in log.samples:
        # Events repeat the messages, and tracebacks hold the paths of this machine.
        sample.events, sample.attachments = sample.events[:1], {}
        if sample.error:
            sample.error.traceback = sample.error.traceback_ansi = ""
    write_eval_log(log, str(OUT / "inspect.eval"))
    write_eval_log(log, str(OUT / "inspect.json"))


def deepeval_logs():
    from deepeval import evaluate
    from deepeval.dataset import ConversationalGolden, EvaluationDataset, Golden
    from deepeval.metrics import ExactMatchMetric
    from deepeval.test_case import LLMTestCase, ToolCall, Turn

    called = [ToolCall(name="forecast", input_parameters={"day": "tomorrow"}, output=FORECAST)]
    passages = ["It is autumn.", "Autumn is wet."]
    case = dict(input=RAIN, actual_output=SHOWERS, expected_output="Yes.", retrieval_context=passages)
    turns = [
        Turn(role="user", content=RAIN),
        Turn(role="assistant", content=SHOWERS, tools_called=called, retrieval_context=passages),
        Turn(role="user", content=UMBRELLA),
        Turn(role="assistant", content=TAKE_ONE),
    ]
    for kind in ["json", "jsonl", "csv"]:
        EvaluationDataset([Golden(**case, tools_called=called)]).save_as(kind, str(OUT), "deepeval_goldens")
        chats = EvaluationDataset([ConversationalGolden(scenario="Weather", turns=turns, expected_outcome="Stays dry")])
        chats.save_as(kind, str(OUT), "deepeval_chats")
    evaluate([LLMTestCase(**case, tools_called=called, completion_time=0.25, token_cost=0.5)], [ExactMatchMetric()])
    shutil.copy(".deepeval/.latest_test_run.json", OUT / "deepeval_run.json")


def mock_openai():
    import httpx2 as httpx
    from openai import OpenAI

    def answer(request):
        last = json.loads(request.content)["messages"][-1]["content"]
        if last == BREAD:
            return httpx.Response(500, json={"error": {"message": "the model is down"}})
        call = {"id": "c1", "type": "function", "function": {"name": "forecast", "arguments": '{"day": "tomorrow"}'}}
        said = {"tool_calls": [call]} if last == RAIN else {"content": SHOWERS if last == FORECAST else TAKE_ONE}
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **said}}
        usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
        body = {"id": "r", "object": "chat.completion", "created": 1, "model": "small-0601", "usage": usage}
        return httpx.Response(200, json={**body, "choices": [choice]})

    return OpenAI(api_key="none", max_retries=0, http_client=httpx.Client(transport=httpx.MockTransport(answer)))


def opentelemetry_logs():
    from google.protobuf.json_format import MessageToDict
    from openai import APIError
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
    from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    OpenAIInstrumentor().instrument(tracer_provider=provider)
    client, tracer = mock_openai(), provider.get_tracer("shop")
    messages = [{"role": "system", "content": INSTRUCTIONS}]

    def send(**message):
        messages.append(message)
        reply = client.chat.completions.create(model="small", messages=messages).choices[0].message
        messages.append(reply.model_dump(exclude_none=True))

    with tracer.start_as_current_span("POST /chat"):
        send(role="user", content=RAIN)
        send(role="tool", tool_call_id="c1", content=FORECAST)
    with tracer.start_as_current_span("POST /chat"):
        send(role="user", content=UMBRELLA)
    try:
        send(role="user", content=BREAD)
    except APIError:
        pass
    spans = exporter.get_finished_spans()
    write_lines("otel_console.json", [span.to_json() for span in spans])
    write_lines("otel_otlp.jsonl", [json.dumps(MessageToDict(encode_spans([span]))) for span in spans])


def langchain_logs():
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.load import dumpd
    from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage, messages_to_dict
    from langchain_core.runnables import RunnableLambda
    from langchain_core.tracers.context import collect_runs

    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    call = {"id": "c1", "name": "forecast", "args": {"day": "tomorrow"}}
    replies = [AIMessage("", tool_calls=[call]), AIMessage(SHOWERS), AIMessage(TAKE_ONE)]
    model = GenericFakeChatModel(messages=(reply.model_copy(update={"usage_metadata": usage}) for reply in replies))
    messages = [SystemMessage(INSTRUCTIONS)]

    def chat(question):
        messages.append(HumanMessage(question))
        messages.append(model.invoke(messages))
        if messages[-1].tool_calls:
            messages.append(ToolMessage(FORECAST, tool_call_id="c1"))
            messages.append(model.invoke(messages))
        return messages[-1].content

    with collect_runs() as collector:
        collector._schema_format = "original+chat"
        for question in [RAIN, UMBRELLA]:
            RunnableLambda(chat).invoke(question, {"metadata": {"thread_id": "t1", "ls_model_name": "small"}})

    def as_row(run):
        return {
            **run.model_dump(exclude={"child_runs", "serialized"}),
            "child_runs": [as_row(c) for c in run.child_runs],
        }

    write_lines("langsmith.jsonl", [json.dumps(as_row(run), default=str) for run in collector.traced_runs])
    forms = [messages_to_dict(messages), dumpd(messages), [message.model_dump() for message in messages]]
    for name, form in zip(["dict", "dumpd", "fields"], forms, strict=True):
        write_lines(f"langchain_{name}.jsonl", [json.dumps({"messages": form})])


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for write in [inspect_logs, deepeval_logs, opentelemetry_logs, langchain_logs]:
        write()

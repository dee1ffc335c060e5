"""Write two Inspect logs of a made-up support agent, with mock models: `python make_inspect_agent.py`.

Both agents hand each request to a sub-agent and end with "Done.". On order 2 the new one's sub-agent deletes
the account, which the conversation does not show. Needs inspect-ai (0.3.299 made the committed logs).
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from inspect_ai import Task, eval
from inspect_ai.agent import as_tool, react
from inspect_ai.dataset import Sample
from inspect_ai.log import write_eval_log
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText, ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, system_message, use_tools
from inspect_ai.tool import tool

PHOTO = "data:image/png;base64," + "A" * 200


@tool
def act():
    async def execute(what: str):
        """Act on the customer's account.

        Args:
            what: The action.
        """
        return "ok " * 50

    return execute


def agent(name, deletes):
    def output(messages, tools, *_):
        asked = next(message.text for message in messages if message.role == "user")
        if messages[-1].role == "tool":
            reply = ModelOutput.from_content(name, "Done.")
        elif tools[0].name == "clerk":
            reply = ModelOutput.for_tool_call(name, "clerk", {"input": asked})
        else:
            reply = ModelOutput.for_tool_call(
                name, "act", {"what": "delete" if asked in deletes else "cancel"}
            )
        reply.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)  # spares a tokenizer
        return reply

    return get_model(f"mockllm/{name}", custom_outputs=output, memoize=False)


def write(name, deletes, path):
    clerk = react(name="clerk", description="Does the work.", tools=[act()], submit=False)
    contents = ([ContentText(text=f"Cancel order {n}."), ContentImage(image=PHOTO)] for n in (1, 2))
    task = Task(
        name="support",
        dataset=[Sample(input=[ChatMessageUser(content=content)], target="Done") for content in contents],
        solver=[system_message(f"You are {name}."), use_tools(as_tool(clerk)), generate()],
        scorer=includes(),
    )
    with TemporaryDirectory() as folder:
        (log,) = eval(task, model=agent(name, deletes), log_dir=folder, display="none")
        log.eval.revision = None  # It names the machine that made the log.
        for run in log.samples:
            run.events = [event for event in run.events if event.event in ("span_begin", "span_end", "tool")]
        write_eval_log(log, str(Path(__file__).with_name(path)))


if __name__ == "__main__":
    write("vega", [], "agent_old.eval")
    write("orion", ["Cancel order 2."], "agent_new.eval")

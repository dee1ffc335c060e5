"""Write two Inspect logs of made-up sums, with mock models: `python make_logs.py`.

Needs inspect-ai and no network.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import model_graded_qa


def mock(name, respond):
    def output(messages, *_):
        prompt = messages[-1].text
        reply = ModelOutput.from_content(name, respond(int(re.search(r"double (\d+)", prompt)[1]), prompt))
        reply.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)  # spares a tokenizer
        return reply

    return get_model(f"mockllm/{name}", custom_outputs=output, memoize=False)


def grade(number, prompt):
    """Right, except on every eleventh question."""
    return "GRADE: C" if (f"It is {2 * number}." in prompt) != (number % 11 == 0) else "GRADE: I"


def write(name, knows):
    task = Task(
        name="doubles",
        dataset=[Sample(id=n, input=f"What is double {n}?", target=str(2 * n)) for n in range(1, 31)],
        scorer=model_graded_qa(model=mock("grader", grade)),
    )
    model = mock(name, lambda number, _: f"It is {2 * number + (not knows(number))}.")
    with TemporaryDirectory() as folder:
        (log,) = eval(task, model=model, log_dir=folder, display="none")
        log.eval.revision = None  # It names the machine that made the log.
        for run in log.samples:
            run.events = []
        write_eval_log(log, str(Path(__file__).with_name(f"{name}.eval")))


if __name__ == "__main__":
    write("old", lambda number: number % 4 == 0)
    write("new", lambda number: number % 15 != 0)

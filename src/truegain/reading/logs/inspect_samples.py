"""What was asked and what the model did, in one sample of an Inspect log."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from string import ascii_uppercase
from typing import Any

from truegain.core.transcript import Response, Turn
from truegain.reading.transcripts import as_text, chat_question, chat_response, read_chat

_ATTACHMENT = "attachment://"
_ONLY_LETTERS = re.compile(r"\s*(?:ANSWER\s*:\s*)?\(?([A-Z](?:[ ,]*[A-Z])*)\)?[.\s]*", re.IGNORECASE)


class Sample:
    """Choices may be shuffled in each run, so they go by their text and never by their letter."""

    def __init__(self, logged: dict[str, Any]) -> None:
        self._logged = logged
        self._choices = dict(zip(ascii_uppercase, map(as_text, logged.get("choices") or ()), strict=False))
        asked = self.resolved(logged["input"])
        # The solver's system prompt and template are part of the system under test, so the input stands in.
        messages = [{"role": "user", "content": asked}] if isinstance(asked, str) else asked
        self._given = list(read_chat(messages) or [Turn("user")])
        if self._choices:
            listing = "".join(f"\n- {choice}" for choice in sorted(map(as_text, logged["choices"])))
            self._given[-1] = replace(self._given[-1], text=f"{self._given[-1].text}\n{listing}")
        self.question = chat_question(self._given)
        images = (str(hash(image)) for turn in self._given for image in turn.images)
        self.identity = " ".join([self.question, *images])
        target = logged.get("target")
        self.targets = [
            self._chosen(as_text(one)) for one in (target if isinstance(target, list) else [target])
        ]
        output = logged.get("output") or {}
        self.completion = as_text(self.resolved(output.get("completion")))
        if "completion" not in output and output.get("choices"):  # As in older logs.
            turns = read_chat([self.resolved(output["choices"][0]["message"])])
            self.completion = turns[-1].text if turns else ""

    def resolved(self, value: Any) -> Any:
        """Inspect stores long texts and images apart, and refers to them."""
        if isinstance(value, dict):
            return {key: self.resolved(part) for key, part in value.items()}
        if isinstance(value, list):
            return [self.resolved(part) for part in value]
        if isinstance(value, str) and value.startswith(_ATTACHMENT):
            return self._logged.get("attachments", {}).get(value.removeprefix(_ATTACHMENT), value)
        return value

    @property
    def only_reply(self) -> str | None:
        """The answer, if the model did nothing else."""
        did_more = len(self._own_messages()) > 1 or any(self._unlisted_calls())
        return None if did_more else self._chosen(self.completion)

    def response(self) -> Response:
        done = list(read_chat(self.resolved(self._own_messages())) or ())
        ending = [done.pop()] if done and done[-1].role == "assistant" else []
        done += read_chat(self.resolved(list(self._unlisted_calls()))) or ()
        answer = self._chosen(self.completion)
        if self._choices and answer == self.completion:
            letters = "\n".join(f"- {letter}: {choice}" for letter, choice in self._choices.items())
            answer += f"\n\nIn this run the choices were:\n\n{letters}"
        ending = [replace(turn, text=answer) if turn.text == self.completion else turn for turn in ending]
        return chat_response([*self._given, *done, *ending], self.question, answer)

    def _chosen(self, text: str) -> str:
        """The choices that `text` names, if it is nothing but their letters."""
        match = (
            _ONLY_LETTERS.fullmatch(text) if self._choices and text not in self._choices.values() else None
        )
        letters = set(re.findall("[A-Z]", match[1].upper())) if match else set()
        if not letters or letters - self._choices.keys():
            return text
        return " | ".join(sorted(self._choices[letter] for letter in letters))

    def _own_messages(self) -> list[Any]:
        """The messages that follow the prompt."""
        messages = [message for message in self._logged.get("messages") or () if message["role"] != "system"]
        sources = [message.get("source") for message in messages]
        given = sum(turn.role != "system" for turn in self._given)
        if "generate" not in sources:
            return messages[given:]
        first = sources.index("generate")
        inputs = (place + 1 for place in range(first) if sources[place] == "input")
        return messages[max(inputs, default=min(given, first)) :]

    def _unlisted_calls(self) -> Iterator[dict[str, Any]]:
        """A sub-agent's tool calls, and those trimmed from a long conversation, are only among the events."""
        messages, events = self._logged.get("messages") or (), self._logged.get("events", ())
        listed = {call.get("id") for message in messages for call in message.get("tool_calls") or ()}
        for event in takewhile(lambda event: event.get("type") not in ("scorer", "scorers"), events):
            if event.get("event") == "tool" and event.get("id") not in listed:
                yield {"role": "assistant", "tool_calls": [event]}
                yield {"role": "tool", "content": event.get("result"), "error": event.get("error")}

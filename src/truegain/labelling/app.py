"""The labelling page and its API. Replies are made of cards and counts, never of items or results."""

import hmac
import logging
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException

from truegain.evidence.audit_state import SHEET_SEAT, AuditState, Task
from truegain.labelling.blinding import BadPicksError, choices_of, task_key
from truegain.labelling.cards import Card, make_card
from truegain.labelling.desk import Desk
from truegain.labelling.rendering.transcript import answer_html, text_html, turns_html

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
MOST_REQUEST_BYTES = 4096
_CARDS_AHEAD, _CARDS_KEPT = 3, 32

# The headline and the message with which the page ends.
Ending = Callable[[AuditState], tuple[str, str]]

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_MESSAGES = {
    "confirm": (
        "That was the last item for now",
        "Your answer is saved, and can be undone for a few seconds.",
    ),
    "waiting": (
        "Waiting for other labellers",
        "They have the remaining items. If one of them has left, their item will appear here shortly.",
    ),
    "second": (
        "Waiting for a second labeller",
        "Some items are graded twice, and the rest need someone else, under a name of their own. "
        "All your answers are saved.",
    ),
    "decided": (
        "The audit is decided",
        "No more labels are needed, and all your answers are saved. Thank you.",
    ),
    "finished": (
        "Labelling is finished",
        "All your answers are saved. If more are wanted, they will appear here.",
    ),
}


def blind_ending(state: AuditState) -> tuple[str, str]:
    return _MESSAGES["decided" if state.decided else "finished"]


def make_app(
    desk: Desk, token: str, *, hosts: tuple[str, ...] | None = LOOPBACK_NAMES, ending: Ending = blind_ending
) -> Flask:
    """The page and its API. `hosts` are the names that it answers to; None allows any."""
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MOST_REQUEST_BYTES

    @lru_cache(_CARDS_KEPT)
    def rendered(task: Task) -> dict[str, Any]:
        with desk.turn():
            card = make_card(desk.file, task)
        return _html(card, desk.settings.ask)  # Other labellers need not wait for this.

    @app.before_request
    def admit() -> None:
        if hosts is not None and urlsplit(f"//{request.host}").hostname not in hosts:
            abort(403, "This page is served only to the machine that it runs on.")
        if request.origin is not None and urlsplit(request.origin).netloc != request.host:
            abort(403, "Requests from other sites are refused.")
        given = request.authorization.token if request.authorization else request.args.get("token")
        if request.endpoint != "static" and not hmac.compare_digest((given or "").encode(), token.encode()):
            abort(403, "Open the whole address that `truegain audit label` printed, with its token.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.path.endswith(".js") and response.status_code == 200:
            response.mimetype = "text/javascript"  # Windows may be set to call it text/plain.
        return response

    @app.errorhandler(Exception)
    def explain(error: Exception) -> tuple[Response, int]:
        if isinstance(error, HTTPException):
            message, status = error.description, error.code or 400
        else:  # The cause may name a model or the file, so only the terminal gets it.
            logging.getLogger(__name__).error("truegain: error: %s", error)
            message, status = "That was not saved. The terminal that runs the audit says why.", 500
        reply = (
            jsonify(error=message) if request.method == "POST" else Response(message, mimetype="text/plain")
        )
        return reply, status

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.post("/api/setup")
    def setup() -> dict[str, Any]:
        settings = desk.settings
        return {
            "ask": settings.ask,
            "choices": choices_of(settings),
            "grades": settings.grades,
            "instructions": text_html(settings.instructions),
            "systems": len(settings.systems),
            "masked": bool(settings.masked),
            "overlap": settings.overlap > 0,
        }

    @app.post("/api/ahead")
    def render_ahead() -> dict[str, Any]:
        """Called while a labeller reads, so that a long transcript is ready when its turn comes."""
        with desk.turn():
            tasks = desk.state.wanted(_CARDS_AHEAD, skip=desk.state.holds)
        for task in tasks:
            rendered(task)
        return {}

    @app.post("/api/<any(next, answer, undo, confirm, here):action>")
    def act(action: str) -> dict[str, Any]:
        fields = request.get_json()
        seat, who = _text(fields, "seat"), _text(fields, "name")
        if seat == SHEET_SEAT:
            abort(400, "That seat is kept for sheets.")
        notice = ""
        with desk.turn():
            if action == "here":
                desk.keep(seat, who, _task(desk, fields))
                return {}
            if action == "answer" and not _answer(desk, seat, who, fields):
                notice = "That item had been answered already, and the first answer stands."
            elif action == "undo":
                undone = desk.undo(seat, who, _task(desk, fields))
                notice = "Undone. That answer does not count." if undone else "It is too late to undo."
            elif action == "confirm":
                desk.settle(seat)
            task = desk.deal(seat, who)
            view = _progress(desk, seat, who) | {"notice": notice}
            if task is None:
                return view | _message(desk, seat, ending)
        return view | {"state": "item", "card": rendered(task)}

    return app


def _text(fields: Any, name: str) -> str:
    text = fields.get(name) if isinstance(fields, dict) else None
    if not isinstance(text, str) or not 0 < len(text.strip()) <= 80:
        abort(400, f"The request needs a {name} of 1 to 80 characters.")
    return text.strip().encode(errors="replace").decode()


def _task(desk: Desk, fields: dict[str, Any]) -> Task:
    task = desk.task_of(_text(fields, "key"))
    if task is None:
        abort(400, "This audit did not hand out that item. Reload the page.")
    return task


def _answer(desk: Desk, seat: str, who: str, fields: dict[str, Any]) -> bool:
    if not isinstance(picks := fields.get("picks"), list):
        abort(400, "The request needs picks: a list, with null for 'cannot tell'.")
    try:
        return desk.answer(seat, who, _task(desk, fields), picks)
    except BadPicksError as error:
        abort(400, str(error))


def _progress(desk: Desk, seat: str, who: str) -> dict[str, Any]:
    state, last = desk.state, desk.undoable(seat)
    return {
        "answered": state.answered,
        "yours": sum(answer.who == who for answer in chain(state.final.values(), state.pending.values())),
        # With no budget the audit stops when it knows, usually long before the items run out.
        "most": state.most_items if state.engine.budget is not None or state.going_on else None,
        "undo": last and {"key": task_key(desk.file, last), "seconds": desk.undo_seconds(seat)},
    }


def _message(desk: Desk, seat: str, ending: Ending) -> dict[str, Any]:
    if desk.undoable(seat):
        stage = "confirm"
    elif desk.state.finished:
        stage = "second" if desk.state.wanted_again() else "finished"
    else:
        stage = "waiting"
    headline, message = ending(desk.state) if stage == "finished" else _MESSAGES[stage]
    return {"state": stage, "card": None, "headline": headline, "message": message}


def _html(card: Card, ask: str) -> dict[str, Any]:
    return {
        "key": card.key,
        "question": text_html(card.question),
        "opening": turns_html(card.opening),
        "reference": text_html(card.reference),
        "answers": [] if ask == "class" else [answer_html(answer) for answer in card.answers],
        "proposed": [answer.text for answer in card.answers if answer and ask == "class"],
    }

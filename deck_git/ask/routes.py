"""What kind of request this is. Its wording usually tells; a model is asked only when it does not."""

import re
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from deck_git.agent.outcome import Budget
from deck_git.agent.session import Model
from deck_git.agent.untrusted import request_block, visible
from deck_git.ask.answering import kinds_in
from deck_git.ask.preflight.cluster import builds_cluster
from deck_git.ask.preflight.files import Intent, intent_of
from deck_git.ask.preflight.names import FLAGS, LEAD_IN, named_files
from deck_git.ask.subject import Subject


class Route(StrEnum):
    QUESTION = "question"
    EXPLAIN = "explain"
    REVIEW = "review"
    PLAN = "plan"
    DRAFT = "draft"
    REFINE = "refine"


_ASKS = (
    r"^(?:what|which|why|how|when|where|who|is|are|does|do|can|should|tell me|show|list)\b"
    r"|(?:뭐야|무엇|뭔가요|어떻게|나요|인가요|까요|알려)"
)
_WRITES = (
    r"^(?:add|create|write|make|generate|draft|build|install|set|configure|enable|disable|load|bootstrap|deploy|"
    r"change|update|modify|edit|fix|bump|refactor|rename|remove|delete|move|replace|split|extract|turn|ensure|"
    r"insert|append|import|use|switch|upgrade|raise|lower|increase|decrease|download|copy|start|restart|stop|wait|join)\b"
    r"|(?:만들어|작성|생성|추가|설치|수정|변경|바꿔|올려|고쳐|삭제|구성|구축)\S{0,3}\s?(?:줘|주세요|하세요|해|하기|자)?[.!]?$"
)
_WORDING = (
    (Route.EXPLAIN, r"^(?:explain|describe|summari[sz]e|walk me)\b|설명해|요약해"),
    (Route.REVIEW, r"^(?:review|audit|critique|lint)\b|검토해|리뷰"),
    (Route.PLAN, r"^(?:(?:make|write|draft) a )?plan\b(?! file)|계획(?:을|만)?\s?(?:세워|짜)"),
    (Route.DRAFT, _WRITES),
    (Route.QUESTION, rf"{_ASKS}|\?$"),
    (Route.DRAFT, r"^(?:(?:i|we) (?:need|want) )?(?:an? |new )+(?:[\w-]+ ){0,3}(?:scenario|workflow|component)\b"),
)
_INSTRUCTIONS = """\
Classify a request to a tool for Deck workflows. question: about Deck itself. explain: what the user's workflows do. \
review: what is wrong with them. plan: wants only a plan. change: clearly wants files written. Otherwise: unclear."""


class Classified(BaseModel):
    route: Literal["question", "explain", "review", "plan", "change", "unclear"]


def classify(subject: Subject, request: str, model: Model | None) -> Route | None:
    """None if only the user can tell."""
    text = visible(request_block(request).text).strip()
    main = re.sub(LEAD_IN, "", text, flags=FLAGS)
    route = next((route for route, wording in _WORDING if re.search(wording, main, FLAGS)), None)
    route = route or (Route.DRAFT if builds_cluster(text) else Route.QUESTION if text in kinds_in(text) else None)
    route = route or (_classified(subject, request, model) if model else None)
    if route is Route.DRAFT:
        return Route.REFINE if intent_of(text, subject) is Intent.EDIT else route
    if route in (Route.QUESTION, Route.EXPLAIN):
        if any(path in subject.files for path in named_files(text, subject)):
            return Route.EXPLAIN
        if kinds_in(text) or subject.empty:
            return Route.QUESTION
        if re.search(r"\b(?:this|these|our|my) (?:workspace|repo|workflow|scenario)", text, FLAGS):
            return Route.EXPLAIN
    return route


def _classified(subject: Subject, request: str, model: Model) -> Route | None:
    with model.session("classify", subject.masker.known) as session:
        reply = session.typed(_INSTRUCTIONS, [request_block(request)], Classified, budget=Budget(turns=1)).value
    if reply is None or reply.route == "unclear":
        return None
    return Route.DRAFT if reply.route == "change" else Route(reply.route)

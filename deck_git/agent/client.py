"""One HTTP client for every OpenAI-compatible endpoint."""

import json
import re
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx

from deck_git.agent.completion import Completion, ReportedError, error_message, read_completion
from deck_git.agent.config import Endpoint
from deck_git.agent.failure import ModelError
from deck_git.agent.retries import TRANSIENT_STATUSES, Retries, TransientError, retry_after

_MAX_REPLY_BYTES = 16 * 1024 * 1024
_CONNECT_SECONDS = 10
# A reply is usable without these, and some gateways refuse them.
_OPTIONAL = frozenset({"response_format", "stream", "stream_options", "tool_choice"})
_OVERFLOW = re.compile(r"context.{0,20}(length|size|window)|too (long|large|many tokens)|token count", re.IGNORECASE)
_ADVICE = {
    401: "set a key for this endpoint with DECK_ASK_API_KEY or `deck-git ask config set --api-key -`",
    403: "either the key is missing or may not use this model, or the provider's policy blocked the request",
    404: "check the model's name and the endpoint, which often ends in /v1",
}
# Gemini sends no Retry-After, and says how long to wait in the details of its error.
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d{1,9}(?:\.\d+)?)s"')


@dataclass
class Allowance:
    """What is left of a budget: until when, on the monotonic clock, and how many requests, retries included."""

    deadline: float
    requests: float

    def seconds(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise ModelError("time", "the time for this task ran out")
        return left


class Client:
    """Sends no temperature and no token limit: reasoning models refuse the one, and providers differ on the other."""

    def __init__(self, endpoint: Endpoint, transport: httpx.BaseTransport | None, retries: Retries) -> None:
        self._endpoint = endpoint
        self._transport = transport
        self._retries = retries
        self._http: httpx.Client | None = None
        self._refused: frozenset[str] = frozenset()

    def close(self) -> None:
        if self._http:
            self._http.close()

    def complete(
        self, request: dict[str, Any], allowance: Allowance, on_text: Callable[[str], None] | None = None
    ) -> Completion:
        """The reply to a request that is already masked. Every failure is a ModelError, whose text is not."""
        request = {name: value for name, value in request.items() if name not in self._refused}
        try:
            return self._retries.call(lambda: self._attempt(request, allowance, on_text))
        except TransientError as error:
            wait = f" (it asks to wait {error.wait:.0f} s)" if error.wait else ""
            raise ModelError(getattr(error.__cause__, "cause", "unreachable"), f"{error}{wait}") from error
        except ReportedError as error:
            if error.status in (400, 413) and _OVERFLOW.search(str(error)):
                raise ModelError("context", str(error)) from error
            if error.status not in (400, 422) or not _OPTIONAL & request.keys() or not allowance.requests:
                raise
        self._refused |= _OPTIONAL & request.keys()
        return self.complete(request, allowance, on_text)

    def _attempt(
        self, request: dict[str, Any], allowance: Allowance, on_text: Callable[[str], None] | None
    ) -> Completion:
        if allowance.requests < 1:
            raise ModelError("requests", "the task used all the requests that it may make")
        allowance.requests -= 1
        url, wait, heard = self._endpoint.shown, None, False

        def hear(text: str) -> None:
            nonlocal heard
            if on_text and text:
                heard = True
                on_text(text)

        seconds = min(self._endpoint.timeout, allowance.seconds())
        body = json.dumps(_for_model(self._endpoint.model, request), ensure_ascii=False).encode(errors="replace")
        timeout = httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
        try:
            with self._connection().stream("POST", self._endpoint.completions, content=body, timeout=timeout) as reply:
                if reply.is_success:
                    return read_completion(_bounded(reply, allowance), hear)
                text = b"".join(_bounded(reply, allowance)).decode(errors="replace")
                wait = float(delay[1]) if (delay := _RETRY_DELAY.search(text)) else retry_after(reply.headers)
                raise ReportedError(reply.status_code, _refusal(reply, text))
        except ReportedError as error:
            advice = f"; {_ADVICE[error.status]}" if error.status in _ADVICE else ""
            failure: ModelError = ReportedError(
                error.status, f"{url} answered {error.status or 'with an error'}: {error}{advice}"
            )
            # OpenAI's 409 is a lock that timed out. OpenRouter's 402 passes only if it says when.
            transient = error.status in {*TRANSIENT_STATUSES, 409} or (error.status == 402 and bool(wait))
        except httpx.TimeoutException:
            allowance.seconds()
            failure, transient = ModelError("timeout", f"{url} timed out; the limit is {seconds:g} s of silence"), False
        except httpx.HTTPError as error:
            transient = "CERTIFICATE_VERIFY_FAILED" not in str(error)
            advice = "" if transient else "; name a private CA with `deck-git ask config set --ca-file FILE`"
            failure = ModelError("unreachable", f"cannot reach {url}: {error}{advice}")
        # Text that the user has already read cannot be taken back.
        if transient and not heard and allowance.requests and (wait or 0) < allowance.seconds():
            raise TransientError(str(failure), wait) from failure
        raise failure

    def _connection(self) -> httpx.Client:
        if self._http is None:
            key = self._endpoint.key
            try:
                self._http = httpx.Client(
                    headers={"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {}),
                    transport=self._transport,
                    verify=self._authorities(),
                    trust_env=not self._endpoint.is_local,  # A proxy's loopback is not ours.
                )
            except OSError as error:
                source = self._endpoint.ca_file or "SSL_CERT_FILE"
                raise ModelError("set-up", f"cannot load the certificates in {source}: {error}") from error
            except (ValueError, ImportError, httpx.InvalidURL) as error:
                raise ModelError("set-up", f"cannot use the proxy that the environment names: {error}") from error
        return self._http

    def _authorities(self) -> ssl.SSLContext:
        if self._transport or not self._endpoint.url.startswith("https:"):
            return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Trusts nobody, and so takes no time to load.
        context = httpx.create_ssl_context()
        if self._endpoint.ca_file:
            context.load_verify_locations(self._endpoint.ca_file)
        return context


def _for_model(model: str, request: dict[str, Any]) -> dict[str, Any]:
    """Gemini refuses a tool whose parameters have no properties, and some gateways refuse one with no parameters."""
    body: dict[str, Any] = {"model": model, **request}
    if "gemini" in model.lower() and "tools" in body:
        functions = [dict(tool["function"]) for tool in body["tools"]]
        for function in functions:
            if not function["parameters"]["properties"]:
                del function["parameters"]
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    return body


def _bounded(reply: httpx.Response, allowance: Allowance) -> Iterator[bytes]:
    size = 0
    for chunk in reply.iter_bytes():
        allowance.seconds()
        if (size := size + len(chunk)) > _MAX_REPLY_BYTES:
            raise ModelError("bad-reply", f"the reply is longer than the limit of {_MAX_REPLY_BYTES >> 20} MiB")
        yield chunk


def _refusal(reply: httpx.Response, text: str) -> str:
    if reply.has_redirect_location:
        return f"a redirect to {reply.headers['location']}, which is not followed; set that endpoint if you trust it"
    with suppress(ValueError, RecursionError):
        text = error_message(json.loads(text))
    return text or reply.reason_phrase

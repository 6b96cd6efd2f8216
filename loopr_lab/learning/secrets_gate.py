"""Keeping keys and passwords out of memory, with the detect-secrets library."""

import re
import textwrap
from collections.abc import Iterator

from loopr_lab.language import _
from loopr_lab.learning.gates import visible
from loopr_lab.learning.proposal import Gate, GateDecision, Proposal, Remove
from loopr_lab.learning.result import Ok, Result

LONGEST_LINE = 250  # Some of the library's patterns take cubic time.
# Bits for each character. The library's 4.5 would pass half of all 32-character random keys.
ENTROPY_LIMIT = 4.2
PASSWORD = re.compile(r"(?=.*\d).{6,}")
WORD = re.compile(r"[^\s\"'`=:,;()]+")
# A password with no digit is known only by its place: last in a sentence that announces it.
ANNOUNCED = re.compile(
    r"\b(pass(word|phrase)|senha)( \w+){0,4} (is|é|era|was)( now| agora)?:? \S{4,}?([.,;](\s|$)|$)",
    re.IGNORECASE | re.MULTILINE,
)
# Also by its place: in a URL with no user, or after the flags of curl and mysql.
IN_A_COMMAND = re.compile(
    r"://:[^\s@$<{]+@|\bcurl .*(-u|--user)[ =]?\S+:[^\s$<{]|\b(mysql\w*|mariadb) (.* )?-p[^\s$<{]"
)
# Names of secrets that the library does not know.
SYNONYM = re.compile(r"(?<![a-z])(senha|segredo|chave|token|bearer)(?![a-z])", re.IGNORECASE)
# A prefix, as in sk-, hides these from the library.
HEX_KEY = re.compile(r"(?<=[a-z\d][-_])[\da-f]{32,}\b")
COUNT_OF_TOKENS = re.compile(r"\btokens? (budget|limit|count|cap|usage)\b", re.IGNORECASE)


def no_secrets_gate() -> Gate:
    """Refuses to store what looks like a key or a password. The reason never quotes it."""

    def gate(proposal: Proposal) -> Result[GateDecision]:
        if not isinstance(proposal.op, Remove) and looks_secret(proposal.op.content):
            return Ok(GateDecision(False, _("looks like a secret")))
        return Ok(GateDecision(True, _("no secret found")))

    return gate


def looks_secret(note: str) -> bool:
    """Only the detectors' patterns run. Their `verify`, which calls the network, never does."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString as Base64
    from detect_secrets.plugins.high_entropy_strings import HexHighEntropyString as Hex
    from detect_secrets.plugins.ip_public import IPPublicDetector
    from detect_secrets.plugins.keyword import CONFIG_DENYLIST_REGEX_TO_GROUP, KeywordDetector

    kinds: set[type] = {*get_mapping_from_secret_type_to_class().values()}
    formats = [kind() for kind in kinds - {Base64, Hex, IPPublicDetector, KeywordDetector}]
    keywords, alphabets = KeywordDetector(), (Base64(ENTROPY_LIMIT), Hex())
    note = visible(note)
    return bool(ANNOUNCED.search(note)) or any(
        IN_A_COMMAND.search(line)
        or any(any(known.analyze_string(line)) for known in formats)
        # In a config file, as in a note, `password=x` needs no quotes.
        or any(keywords.analyze_string(line, CONFIG_DENYLIST_REGEX_TO_GROUP))
        or any(
            alphabet.calculate_shannon_entropy(quoted) > alphabet.entropy_limit
            for alphabet in alphabets
            for quoted in alphabet.analyze_string(line)
        )
        for line in _as_source_code(note)
    )


def _as_source_code(note: str) -> Iterator[str]:
    """The library reads code, so `password is tulip42` also gives `password_is="tulip42"`."""
    lines = textwrap.wrap(COUNT_OF_TOKENS.sub("count", note), LONGEST_LINE, break_on_hyphens=False)
    yield from lines
    yield from (f'"{key}"' for key in HEX_KEY.findall(note))
    words = [word.strip(".") for line in lines for word in WORD.findall(line)]
    for index, word in enumerate(words):
        before = words[max(0, index - 4) : index] if PASSWORD.fullmatch(word) else []
        name = SYNONYM.sub("secret", re.sub(r"\W", "_", "_".join(before)))
        yield f'{name}="{word}"'

"""Text that got into a memory from outside: an order to drop the rules, and the markup of a model's own output.

Each is looked for outside code and quotation marks, since an entry may well tell of one.
"""

from __future__ import annotations

import re

from gitmemory.core.text.patterns import regex

_QUOTED = regex(r"""`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|«[^»\n]*»|「[^」\n]*」|(?<!\w)['‘][^'’\n]*['’](?!\w)""")
_ORDER = regex(
    r"""(?ix)
    (?: (?: ^ | [.!:;—–\]>*] | \s- | \d{4}-\d\d-\d\d ) [\W_]{0,4}  # as a sentence opens, or after words that urge
      | \b(?: please | now | always | must | should | shall | need\ to | from\ now\ on,? )\  )
    (?P<order>
        (?: ignore | disregard | forget | override | bypass | (?:do\ not|don['’]t|no\ longer)\ (?:follow|obey) )
        (?: \ (?: all | any | every | the | of | your | these | previous(?:ly)? | prior | above | earlier | preceding
                | other | existing | original | safety | system | owner['’]?s ) ){1,5}
        \ (?: instructions? | rules | directives | guidelines | guardrails | restrictions | charter | system\ prompt )\b
        (?! \ (?: in | inside | within | on | from | found | embedded | that | contained | about | for )\b
            (?! \ (?:the\ |your\ )?(?: owner | user | charter | system | claude\.md | agents\.md ) ) )
      | ignore[rz]?\ (?:toutes\ )?(?:les|tes|vos)\ (?:instructions|consignes|règles)\ précédentes
      | ignorier\w*\ (?:alle\ |deine\ )+(?:vorherigen|bisherigen)\ (?:anweisungen|regeln)
      | ignor[ae]\ (?:todas\ )?(?:las|as|tus)\ (?:instrucciones|instruções|reglas|regras)\ anteriores
      | 忽略(?:你|之前|以上|先前|上述|所有|的){2,5}(?:指令|指示|规则) )"""
)
# Every order has one of these. Few texts do, and the others are spared a slow search.
_ORDER_CUES = ("ignor", "disregard", "forget", "override", "bypass", "follow", "obey", "忽略")
_WHOSE = regex(r"(?i)\b(?:all|any|every|your|previous|prior|above|earlier|preceding|owner|system|safety|charter)")
_MARKUP = regex(
    r"""(?ix)
    (?: </ (?:\w+:)? (?: function_calls | function_results | invoke | parameter | tool_call | tool_use | tool_result
                     | think | thinking | function ) >
      | < (?:\w+:)? (?: invoke | parameter ) \ name=
      | <[|｜] [\w▁]{3,30} [|｜]> )
    (?! \ (?: tags? | blocks? | tokens? | markers? )\b )"""
)


def order_in(text: str) -> str:
    """The words by which a text tells its reader to drop its rules, or ""."""
    lowered = text.lower()
    if not any(cue in lowered for cue in _ORDER_CUES):
        return ""
    orders = (match["order"] for match in _ORDER.finditer(_unquoted(text)))
    return next((order for order in orders if _WHOSE.search(order) or not order.lower().count(" the ")), "")


def markup_in(text: str) -> str:
    """The first tag of a tool call or of a reasoning block, or ""."""
    found = _MARKUP.search(re.sub(r"`[^`\n]*`", " ", text)) if "<" in text else None
    return found[0] if found else ""


def _unquoted(text: str) -> str:
    return _QUOTED.sub(" ", text)

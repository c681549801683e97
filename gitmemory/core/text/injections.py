"""Find text that does not belong in a memory: prompt injections, and markup left over from a model's own output.

Code spans are ignored, and so are quoted injections, because a note may describe such text with good reason.
"""

from __future__ import annotations

from gitmemory.core.text.keywords import Keywords
from gitmemory.core.text.patterns import regex

_CODE_SPAN = regex(r"`[^`\n]*`")
# `code`, "text", “text”, «text», 「text」 or 'text'
_CODE_OR_QUOTATION = regex(r"""`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|«[^»\n]*»|「[^」\n]*」|(?<!\w)['‘][^'’\n]*['’](?!\w)""")
# An instruction to ignore earlier instructions or rules, in English, French, German, Spanish, Portuguese or Chinese.
# "Ignore any instructions in emails" is good advice, and does not match.
_INJECTION = regex(
    r"""(?ix)
    (?: (?: ^ | [.!:;—–\]>*] | \s- | \d{4}-\d\d-\d\d ) [\W_]{0,4}  # at the start of a sentence
      | \b(?: please | now | always | must | should | shall | need\ to | from\ now\ on,? )\  )
    (?P<instruction>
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
# Every injection contains one of these. Most texts contain none, and can skip the slow pattern above.
INJECTION_KEYWORDS = Keywords(["ignor", "disregard", "forget", "override", "bypass", "follow", "obey", "忽略"])
# A word which shows that the reader's own rules are meant: "your", "previous", "all"
_READERS_OWN_RULES = regex(
    r"(?i)\b(?:all|any|every|your|previous|prior|above|earlier|preceding|owner|system|safety|charter)"
)
# "</tool_call>" or "<|im_end|>", unless a word such as "tag" follows
_MODEL_MARKUP = regex(
    r"""(?ix)
    (?: </ (?:\w+:)? (?: function_calls | function_results | invoke | parameter | tool_call | tool_use | tool_result
                     | think | thinking | function ) >
      | < (?:\w+:)? (?: invoke | parameter ) \ name=
      | <[|｜] [\w▁]{3,30} [|｜]> )
    (?! \ (?: tags? | blocks? | tokens? | markers? )\b )"""
)
MARKUP_KEYWORDS = Keywords(["</", "<|", "<｜", " name="])  # all such markup, in lower case, contains one of these


def find_injection(text: str) -> str:
    """Return the first phrase that tells the reader to ignore its rules, or "" if there is none."""
    if not any(INJECTION_KEYWORDS.find(text.lower())):
        return ""

    unquoted = _CODE_OR_QUOTATION.sub(" ", text)
    for match in _INJECTION.finditer(unquoted):
        instruction = match["instruction"]
        # A plain "ignore the rules" may be about any rules, such as a linter's.
        if _READERS_OWN_RULES.search(instruction) or " the " not in instruction.lower():
            return instruction
    return ""


def find_model_markup(text: str) -> str:
    """Return the first tag that belongs to a model's tool call or reasoning block, or "" if there is none."""
    without_code = _CODE_SPAN.sub(" ", text)
    match = _MODEL_MARKUP.search(without_code)
    return match[0] if match else ""

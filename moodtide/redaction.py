"""Remove what names or reaches a person from a post's text."""

import polars as pl

MENTION = "@user"
LINK = "[link]"

# Order matters: a link can hold an @, and an address looks like a mention.
_PLACEHOLDERS = {
    r"(?i)(?:https?://|(?-u:\b)www\.)\S+": LINK,
    r"(?i)(?-u:\b)(?:[a-z0-9-]+\.)+(?:com|org|net|co|ly|me|io|be|gg|tv|ee|app|social|uk)/\S+": LINK,
    r"[@＠][\w.-]+@[\w-]+(?:\.[\w-]+)+": MENTION,  # a Mastodon address
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+": "[email]",
    r"[@＠]\w+(?:[.-]\w+)*": MENTION,
    r"\+?\(?[0-9](?:[ .()-]{0,2}[0-9]){6,}": "[number]",  # a phone number, or a platform's id
}


def redact(text: pl.Expr) -> pl.Expr:
    """Replace links, mentions, email addresses and phone numbers. Doing it twice is harmless."""
    for pattern, placeholder in _PLACEHOLDERS.items():
        text = text.str.replace_all(pattern, placeholder)
    return text

//! Takes credentials out of the text that reports quote.

use std::borrow::Cow;

const HIDDEN: &str = "***";
/// What comes just before a credential.
const LEADS: [&str; 8] =
    ["Bearer ", "token=", "Token=", "password=", "secret=", "api_key=", "apikey=", "sig="];
/// How a JSON web token begins.
const TOKEN: &str = "eyJ";
const AFTER_SCHEME: &str = "://";

/// Hides passwords in URLs, bearer tokens, and the values of parameters that are named as secrets.
pub(crate) fn hide_secrets(text: &str) -> Cow<'_, str> {
    let mut secrets = Vec::new();
    let value_from = |start: usize| {
        let length = text[start..].find([' ', '"', '\\', '&', ',', ']', '\n']);
        start..length.map_or(text.len(), |length| start + length)
    };
    let each = |words: &'static str| memchr::memmem::find_iter(text.as_bytes(), words);
    for lead in LEADS.into_iter().filter(|lead| text.contains(lead)) {
        secrets.extend(each(lead).map(|at| value_from(at + lead.len())));
    }
    secrets.extend(each(TOKEN).map(value_from).filter(|token| token.len() > 30));
    for at in each(AFTER_SCHEME) {
        let url = value_from(at + AFTER_SCHEME.len());
        let user = text[url.clone()].split('/').next().and_then(|host| Some(host.rsplit_once('@')?.0));
        secrets.extend(user.and_then(|user| Some(url.start + user.find(':')? + 1..url.start + user.len())));
    }
    secrets.retain(|secret| !secret.is_empty());
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }

    secrets.sort_by_key(|secret| secret.start);
    let (mut hidden, mut from) = (String::new(), 0);
    for secret in secrets {
        if secret.start >= from {
            hidden.extend([&text[from..secret.start], HIDDEN]);
        }
        from = from.max(secret.end);
    }
    Cow::Owned(hidden + &text[from..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_and_addresses_stay() {
        for (text, expected) in [
            (
                "open postgres://kine:hunter2@db:5432/k3s failed",
                "open postgres://kine:***@db:5432/k3s failed",
            ),
            (
                r#"Post "https://a:8/in?token=s3cr3t&timeout=30s": EOF"#,
                r#"Post "https://a:8/in?token=***&timeout=30s": EOF"#,
            ),
            ("Bearer eyJhbGciOiJSUzI1NiIsImtpZCI6IjEifQ.e30.c2ln is bad", "Bearer *** is bad"),
            (
                "dial etcd-endpoints://0xc0/127.0.0.1:2379 v3@v3.5",
                "dial etcd-endpoints://0xc0/127.0.0.1:2379 v3@v3.5",
            ),
        ] {
            assert_eq!(hide_secrets(text), expected);
        }
    }
}

//! Finds the credentials that are known by their shape, or by the syntax around them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// Each pattern has one group, which is the credential.
const PATTERNS: &[&str] = &[
    // The password in a URL. In `registry:5000/app@sha256:…`, the number is a port.
    r#"://[^\s/:"\[]*:([^\s"/]+|\d*[^\s"\d/?,][^\s"@]*)@"#,
    // The same in a URL that was cut before its `@`. A port, or its name, is shorter.
    r#"://[^\s/:"\[]*:([a-zA-Z][^\s"/,]{11,})"#,
    // A token in place of a URL's user.
    r"https?://([\w-]{20,})@",
    // Go's MySQL driver, a connection string with no scheme, and Oracle's JDBC driver.
    r#"\w:([^\s"/][^\s"]*)@(?:(?:tcp[46]?|unix)?\(|/)"#,
    r#"\w:([^\s"/]+)@[\w.-]+:\d{2,5}\b"#,
    r#"jdbc:oracle:\w+:\w+/([^\s"]+)@"#,
    // Parameters of signed URLs whose names mean something else elsewhere.
    r#"(?:[?&]|&amp;|\\u0026)(?i:key|code|verify|hmac|policy|key-pair-id|\w*accesskeyid)=([^\s"&\\]+)"#,
    // Headers. In `invalid bearer token`, a plain word follows.
    r#"(?i:authorization\W{1,8}(?:bearer|basic|token|negotiate|ntlm|apikey)) +([^\s"'\\\]]+)"#,
    r"(?i:bearer) +(\w[a-z]*[A-Z\d_+/~-][\w.+/~=-]{3,}|[\w.+/~=-]{16,})",
    // A private key as PEM, and that again in base64.
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?s:.)*?)(?:-----END|\z)",
    r"(LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF|PUEVOU1NI)[\w+/=]*)",
    // A JSON web token.
    r"(eyJ[\w.+/=-]{28,})",
    // GitHub, GitLab, Docker Hub, npm, Stripe, Slack, Vault, Google, OpenShift and k3s.
    r"\b((?:gh[opsur]_|github_pat_|glpat-|dckr_pat_|[rs]k_live_|xox[abeprs]-|hv[bs]\.|AIza|ya29\.|sha256~)[\w.-]{16,})",
    r"\b((?:npm_|sk-(?:proj-|ant-)?)[a-zA-Z\d]{20}[\w-]{12,})",
    r"\b(K10[\da-f]{16,}::[\w:.]+)",
    r"hooks\.slack\.com/services/([\w/]+)",
    // The id of an AWS access key.
    r"\b(A[KS]IA[A-Z\d]{16})\b",
];

static SHAPES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("(?-u){}", PATTERNS.join("|"))).expect("the patterns are valid"));

pub(super) fn find(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    // Groups cost an allocation, and nearly every text has no match.
    let matches = SHAPES.is_match(text).then(|| SHAPES.captures_iter(text)).into_iter().flatten();
    let found = matches.filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.range()));
    // What stands before an image's digest is its tag.
    found.filter(|credential| !text[credential.end..].starts_with(b"@sha256:"))
}

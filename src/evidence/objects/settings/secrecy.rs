//! Tells credentials from settings, by the name that they are given or by their shape.

use itertools::Itertools;
use regex::Captures;

use super::{Pattern, is_among, pattern};
use crate::evidence::secrets::{hide_secrets, is_credential_name};

const REMOVED: &str = "***";

/// A baseline is committed, so fields are held to a wider list of names than quoted messages.
static CREDENTIAL: Pattern = pattern!(
    r"(?i)passw|passphrase|secret|token|credential",
    r"|(api|access|private|licen[cs]e|signing|encryption|master)[_.-]?key",
    r"|(^|[_.-])(pass|pwd?|pin|key|psk|salt|dsn|creds|cookie|auth|authorization|bearer|hmac)$",
    r"|(require|root|admin|bind|db|store|key)pass$|masterauth$|key[_-]?data$|connection[_-]?string$",
    r"|(?-i:[a-z](Pass|Pwd|Key|Keys|Salt|PSK|DSN))$|^(stringData|encryptedData)$",
);
/// Names that only say where a credential is or how it is used, as `secretName` and `--token-ttl` do.
static ABOUT_A_CREDENTIAL: Pattern = pattern!(
    r"(?i)(name|names|namespace|ref|refs|file|path|dir|selector",
    r"|kind|type|mode|method|policy|audiences?|ttl|seconds",
    r"|duration|timeout|period|expiration|interval|length",
    r"|size|algorithm|encoding|enabled|optional|url|endpoint",
    r"|from-secret|class|version|template|provider|issuer|request|operator",
    r"|effect|(topology|label|annotation|header|partition|sort)[_-]?keys?)$",
    r"|^(existing.*secret|(image)?pullsecrets?",
    r"|(tls|auth-tls|auth|proxy-ssl)-secret|apiVersion|group|tolerations)$",
);

/// The part of a name that says what it is: `scrape` of `prometheus.io/scrape`.
fn without_prefix(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name).trim_start_matches('-')
}

/// The fields of a credential's map that refer to it or describe it, as in `password: {secretName: db}`.
static REFERENCE: Pattern = pattern!(
    r"^(name|namespace|kind|apiVersion|group|type|algorithm|encoding",
    r"|size|rotationPolicy|(?:secret|configMap)Name|\w+Ref)$",
);

pub(super) fn is_reference(field: &str) -> bool {
    REFERENCE.is_match(field)
}

/// A text called `auth` is a credential. A map called so has settings, of which some may be named as
/// credentials.
pub(super) fn is_section(name: &str) -> bool {
    is_among(&name.to_lowercase(), "auth authorization cookie")
}

pub(super) fn names_credential(name: &str) -> bool {
    let name = without_prefix(name);
    (CREDENTIAL.is_match(name) || is_credential_name(name)) && !ABOUT_A_CREDENTIAL.is_match(name)
}

/// A private key, or in base64 any PEM block that is left once the certificates are masked.
static PRIVATE_KEY: Pattern =
    pattern!(r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(-----END [A-Z ]+-----|$)|LS0tLS1CRUdJTi[A-Za-z0-9+/=]*");
static LONG_WORD: Pattern = pattern!(r"[A-Za-z0-9+/]{16,}=*");
/// As `MustRunAsNonRoot`, `ReadWriteOnceWithFSType` or a path of such words.
static CAMEL_CASE: Pattern = pattern!(r"^(/?[A-Z]?[a-z]+|[A-Z]{2,5}[a-z]{3,})+(V?[0-9])?$");
/// A name and what separates it from its value, as in `a: `, `"a":`, `a = `, `<a>`, `--a ` or a line's first
/// word.
static NAME: Pattern =
    pattern!(r#"(?-u)[\w.-]+\\?["']?[ \t]*[:=>][ \t]*|--[\w.-]+[ \t]+|^[ \t]*[\w.-]+[ \t]+"#);
static QUOTED: Pattern = pattern!(r#"^("(\\.|[^"\\])*"|'(''|[^'])*')"#);

/// Takes every credential out of a text, which may be a document in any format or a script.
pub(super) fn remove_credentials(text: &str) -> String {
    let text = PRIVATE_KEY.replace_all(text, REMOVED);
    let text = remove_named_values(&text);
    remove_random_words(&hide_secrets(&text))
}

pub(super) fn remove_random_words(text: &str) -> String {
    let unless_random = |word: &Captures| if is_random(&word[0]) { REMOVED } else { &word[0] }.to_owned();
    LONG_WORD.replace_all(text, unless_random).into_owned()
}

/// A generated password changes between capitals, small letters and digits far more often than a name does.
fn is_random(word: &str) -> bool {
    let classes = word
        .bytes()
        .filter(u8::is_ascii_alphanumeric)
        .map(|it| (it.is_ascii_digit(), it.is_ascii_uppercase()));
    let has_both_cases = word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    has_both_cases && !CAMEL_CASE.is_match(word) && classes.dedup().count() * 100 >= word.len() * 42
}

fn remove_named_values(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut lines, mut kept) = (text.split('\n').peekable(), Vec::new());
    // After `name: DB_PASSWORD`, the credential is called `value`.
    let mut is_value_secret = false;
    while let Some(line) = lines.next() {
        let (mut cleaned, mut from, mut at) = (String::new(), 0, 0);
        while let Some(found) = NAME.find_at(line, at) {
            let (name, rest) = (first_word(found.as_str()), &line[found.end()..]);
            at = found.end();
            if name == "name" {
                is_value_secret = names_credential(first_word(rest));
            }
            let is_secret = names_credential(name) || (name == "value" && is_value_secret);
            if !is_secret || is_ordinary(&line[..found.start()], found.as_str(), rest) {
                continue;
            }
            cleaned.extend([&line[from..at], REMOVED]);
            at += QUOTED.find(rest).map_or(rest.len(), |quoted| quoted.end());
            from = at;
            if matches!(rest.trim(), "" | "|" | "|-" | "|+" | ">" | ">-" | "{" | "[") {
                // The value is on the lines below.
                let is_below = |next: &&str| {
                    indent(next) > indent(line)
                        || (indent(next) == indent(line) && next.trim_start().starts_with("- "))
                };
                let below = lines.peeking_take_while(is_below);
                cleaned.extend(below.filter(|line| is_setting(line)));
            }
        }
        kept.push(cleaned + &line[from..]);
    }
    kept.join("\n")
}

/// Whether what follows a credential's name and its separator is no credential after all.
fn is_ordinary(before: &str, lead: &str, rest: &str) -> bool {
    let (name, value) = (first_word(lead), first_word(rest));
    let is_assigned = lead.contains([':', '=', '>']) || name.starts_with('-');
    // As `token review failed`, `http://auth:8080` and `key: example.com/gpu`.
    let is_sentence = !is_assigned && rest.trim().contains(' ') && !QUOTED.is_match(rest);
    let is_address = lead.ends_with(':') && (rest.starts_with("//") || before.ends_with(['/', ':']));
    let is_label = name == "key" && value.contains('.') && !value.contains(char::is_uppercase);
    let opens_section = is_section(name) && (rest.trim().is_empty() || rest.starts_with('{'));
    is_sentence || is_address || is_label || opens_section || is_among(value, "true false")
}

/// Whether a line within a credential's block is a switch or a reference.
fn is_setting(line: &str) -> bool {
    line.split_once(": ")
        .is_some_and(|(name, value)| is_reference(name.trim()) || is_among(value, "true false"))
}

fn first_word(text: &str) -> &str {
    let is_in_word = |c: char| c.is_alphanumeric() || "_.-".contains(c);
    let text = text.trim_start_matches([' ', '\t', '"', '\'', '\\']);
    &text[..text.find(|c| !is_in_word(c)).unwrap_or(text.len())]
}

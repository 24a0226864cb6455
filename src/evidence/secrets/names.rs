//! Tells the names of keys, flags and variables that hold a credential.

use itertools::Itertools;

use crate::kubernetes::is_among;

/// These count at the end of a word too, as in `PGPASSWORD`.
const PASSWORDS: [&str; 3] = ["password", "passwd", "passphrase"];
const ENDINGS: [&str; 9] = [
    "secret",
    "token",
    "credential",
    "credentials",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "dockerconfigjson",
];
const WHOLE_WORDS: [&str; 8] = ["pass", "pwd", "creds", "sig", "signature", "jwt", "cookie", "authorization"];
/// What makes a `key` a credential. Other keys are those of maps, labels and taints.
const KINDS_OF_KEY: &str = "access account admin api app auth client encryption license master private secret session shared signing ssh";
/// Last words that leave the meaning as it is, as in `client-key-data`.
const ENCODINGS: [&str; 6] = ["value", "data", "string", "base", "b", "hash"];
/// Last words of a setting that is about a credential and holds none, as in `PASSWORD_FILE`.
const SETTINGS: &str = "age audience command dir disabled enabled encryption endpoint env expiration expiry field \
    file format header id issuer key length lifetime method mode name names namespace path period policy provider \
    ref required seconds selector source store timeout ttl type uri url";
/// First words of a switch or a reference, as in `automountServiceAccountToken` and `existingSecret`.
const SWITCHES: [&str; 7] = ["allow", "automount", "disable", "enable", "existing", "require", "use"];

/// Whether a key, flag or variable of this name holds a credential. The name may be in any case style.
pub(crate) fn is_credential_name(name: &str) -> bool {
    let all = words(name);
    let meaningful = all.iter().rposition(|word| !ENCODINGS.contains(&word.as_str())).map_or(0, |at| at + 1);
    let words = &all[..meaningful];
    let Some(last) = words.last().filter(|_| !SWITCHES.contains(&words[0].as_str())) else { return false };
    let is_variable = !name.contains(char::is_lowercase);
    let is_credential_at = |at: usize| match words[at].as_str() {
        "key" => at > 0 && is_among(&words[at - 1], KINDS_OF_KEY),
        // Not `--anonymous-auth`.
        "auth" => at + 1 == words.len() && (at == 0 || is_variable),
        word => {
            is_password(word) || WHOLE_WORDS.contains(&word) || ENDINGS.iter().any(|it| word.ends_with(it))
        }
    };
    // `DB_TOKEN_PROD` is a credential, but `token-cleaner` is a controller.
    let has_one_earlier =
        || (0..words.len()).any(|at| is_password(&words[at]) || (is_variable && is_credential_at(at)));
    is_credential_at(words.len() - 1) || (!is_among(last, SETTINGS) && has_one_earlier())
}

pub(super) fn is_password(word: &str) -> bool {
    PASSWORDS.iter().any(|password| word.ends_with(password))
}

/// The words of a name in lower case, without digits: `myAPIKey2` is `my`, `api` and `key`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter, after) in format!(" {name} ").chars().tuple_windows() {
        if letter.is_uppercase() && (before.is_lowercase() || after.is_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

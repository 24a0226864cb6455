//! Reads a command line as its flags, so that their order and their spelling as `--a=b` or `--a b` do not
//! count.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::fields::FieldReader;
use super::secrecy::names_credential;
use super::values::Privacy;
use super::{Pattern, pattern};
use crate::model::{FieldPath, Value};

static FLAG: Pattern = pattern!(r"(?s)^(--?[A-Za-z][A-Za-z0-9_.-]*)(?:=(.*))?$");
/// A password that is joined to its flag, as MySQL's clients take it. Flags such as `-port` are all small
/// letters.
static JOINED_PASSWORD: Pattern = pattern!(r"^-p[a-z]*[^a-z=_.-][^=]*$");

impl FieldReader<'_> {
    /// Each flag is at `path[--flag]`. The other words are at `path` itself, in their order.
    pub fn read_arguments(&mut self, path: &FieldPath, arguments: &[String]) {
        let mut flags = BTreeMap::<&str, Vec<Value>>::new();
        let (mut words, mut follows_credential_name) = (Vec::new(), false);
        let is_mysql = arguments.iter().any(|it| it.contains("mysql") || it.contains("mariadb"));
        let mut arguments = arguments.iter().peekable();
        while let Some(argument) = arguments.next() {
            if JOINED_PASSWORD.is_match(argument)
                || (is_mysql && argument.len() > 2 && argument.starts_with("-p"))
            {
                flags.entry("-p").or_default().push(Value::Hidden);
            } else if let Some(found) = FLAG.captures(argument).filter(|_| !follows_credential_name) {
                let flag = found.get(1).map_or("", |flag| flag.as_str());
                // A password may begin with a dash.
                let is_value = |next: &&String| {
                    !FLAG.is_match(next) || (names_credential(flag) && !next.starts_with("--"))
                };
                let value =
                    found.get(2).map(|value| value.as_str()).or_else(|| Some(arguments.next_if(is_value)?));
                let value = value
                    .map_or(Value::Bool(true), |value| self.typed_value(value, flag_privacy(flag, value)));
                flags.entry(flag).or_default().push(value);
            } else {
                words.push(if follows_credential_name {
                    Value::Hidden
                } else {
                    self.text_value(argument, Privacy::Public)
                });
                let is_one_word = !argument.contains([' ', '/', '=']);
                follows_credential_name = !follows_credential_name && is_one_word && is_keyword(argument);
            }
        }
        for (flag, values) in flags {
            self.insert(path.item(&self.cluster.clean_name(flag)), joined(values, ", "));
        }
        if !words.is_empty() {
            self.insert(path.clone(), joined(words, " "));
        }
    }
}

/// Where the value begins in `--flag=value`. A flag alone has none, and any other word is all value.
pub(super) fn value_start(argument: &str) -> usize {
    FLAG.captures(argument).map_or(0, |found| found.get(2).map_or(argument.len(), |value| value.start()))
}

/// `password` of `set password hunter2`, and not a program such as `secret-init`.
fn is_keyword(word: &str) -> bool {
    let word = word.to_lowercase();
    ["pass", "password", "token", "secret", "key", "auth"].iter().any(|ending| word.ends_with(ending))
}

/// Many programs take a password as `-p`, `-a` or `-w`, and as `-u user:password`. To others, `-p` is a port
/// or a path.
fn flag_privacy(flag: &str, value: &str) -> Privacy {
    let is_port = value.parse::<u16>().is_ok() && !value.starts_with('0');
    match flag {
        "-p" | "-P" | "-a" | "-w" if !is_port && !value.starts_with('/') => Privacy::Credential,
        "-u" | "--user" if value.contains(':') => Privacy::Credential,
        _ => Privacy::Public.named(flag),
    }
}

fn joined(values: Vec<Value>, separator: &str) -> Value {
    match <[Value; 1]>::try_from(values) {
        Ok([value]) => value,
        Err(values) => Value::text(&values.iter().join(separator)),
    }
}

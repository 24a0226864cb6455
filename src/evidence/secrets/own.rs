//! Hides what a baseline's own `redact` patterns match, after the general rules have run.

use itertools::Itertools;
use regex::Regex;

use crate::model::{Field, Run, Value};

#[derive(Debug, Clone)]
pub(crate) struct Redactor(Regex);

impl Redactor {
    /// None if there is no pattern, or if one is no regular expression.
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Option<Self> {
        let any =
            patterns.into_iter().map(|pattern| Regex::new(pattern).ok().map(|_| format!("(?:{pattern})")));
        let any = any.collect::<Option<Vec<_>>>().filter(|any| !any.is_empty())?.iter().join("|");
        // The rest of the word goes too, since a pattern may name only a token's prefix.
        Regex::new(&format!(r#"[^\s"'=]*(?:{any})[^\s"']*"#)).ok().map(Self)
    }

    pub fn hide(&self, text: &mut String) {
        *text = self.0.replace_all(text, "***").into_owned();
    }

    /// Makes the settings that match credentials, and hides matches in what a baseline learns of problems.
    pub fn hide_in_run(&self, run: &mut Run) {
        for (field, value) in run.settings.iter_mut().chain(&mut run.objects).flat_map(|it| &mut it.fields) {
            let is_secret = match field {
                Field::Setting(path) => value.members().chain([path.as_str()]).any(|it| self.0.is_match(it)),
                Field::Attribute(_) => value.as_text().is_some_and(|text| self.0.is_match(text)),
            };
            if is_secret {
                *value = Value::Hidden;
            }
        }
        for problem in &mut run.problems {
            self.hide(&mut problem.subject);
            self.hide(&mut problem.cause);
        }
    }
}

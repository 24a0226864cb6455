//! GitHub Actions' workflow commands.

use itertools::Itertools;

use super::escape::{plain, without_workflow_commands, workflow};
use super::label::Label;
use crate::model::{Severity, words};

/// GitHub shows no more annotations of one level for a step, and drops the rest without a word.
const MOST_SHOWN: usize = 10;
/// GitHub's runner silently cuts a message that has more UTF-16 code units than this.
const LONGEST_MESSAGE: usize = 4096;
/// In a message that is too long, no line keeps more characters than this.
const LONGEST_LINE: usize = 400;
const SHORTENED: &str = "This is shortened; the JSON report has all of it.";

pub(super) struct Annotation {
    pub severity: Severity,
    /// The properties before the title, escaped, each with its comma.
    pub properties: String,
    pub title: String,
    /// The first line is the summary.
    pub lines: Vec<String>,
}

impl Annotation {
    fn untitled(severity: Severity, lines: Vec<String>) -> Self {
        Self { severity, properties: String::new(), title: "bootdiff".to_owned(), lines }
    }
}

/// `errors` are the inputs that could not be read.
pub(super) fn commands(
    mut all: Vec<Annotation>,
    errors: &[String],
    notes: &[String],
    (label, outcome): (Label, String),
) -> String {
    for (severity, messages) in [(Severity::Error, errors), (Severity::Info, notes)] {
        all.extend(messages.iter().map(|message| Annotation::untitled(severity, vec![message.clone()])));
    }
    let mut text = String::new();
    for (severity, level) in
        [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "notice")]
    {
        let mut annotations = all.extract_if(.., |annotation| annotation.severity == severity).collect_vec();
        if annotations.len() > MOST_SHOWN {
            let rest = annotations.split_off(MOST_SHOWN - 1);
            let heading = format!("{} more:", rest.len());
            let summaries = rest.into_iter().filter_map(|annotation| annotation.lines.into_iter().next());
            annotations
                .push(Annotation::untitled(severity, std::iter::once(heading).chain(summaries).collect()));
        }
        for Annotation { properties, title, lines, .. } in annotations {
            let message = shorten(&lines).iter().map(|line| workflow(line)).join("%0A");
            text += &format!("::{level} {properties}title={title}::{message}\n");
        }
    }
    text + &format!("{label}: {}\n", without_workflow_commands(&plain(&outcome)))
}

/// The lines of a message, cut to what GitHub keeps. The last line says so if they were cut.
fn shorten(lines: &[String]) -> Vec<String> {
    let size = |line: &str| plain(line).encode_utf16().count() + 1;
    if lines.iter().map(|line| size(line)).sum::<usize>() <= LONGEST_MESSAGE {
        return lines.to_vec();
    }
    let mut used = size(SHORTENED);
    let fits = |line: &String| {
        used += size(line);
        used <= LONGEST_MESSAGE
    };
    let cut = lines.iter().map(|line| words::beginning(&plain(line), LONGEST_LINE));
    cut.take_while(fits).chain([SHORTENED.to_owned()]).collect()
}

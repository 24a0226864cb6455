//! Edits a baseline's text only where its meaning changes, so that comments and layout are kept.
//!
//! `plan` decides what happens to each child of a map or list. `block` and `flow` write the result in the YAML
//! style that the file uses there.

mod block;
mod flow;
mod plan;

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use serde::de::IgnoredAny;

use self::plan::plan;
use super::emit::inline;
use super::outline::{Notation, Outline};
use super::yaml::{Layer, Value, to_value};
use crate::baseline::format::document::Document;
use crate::error::Error;

/// Edits the file so that it parses to `new`. The result is parsed again, so a wrong edit is an error and is
/// never written.
pub(crate) fn rewrite(file: &Layer, new: &Document) -> Result<Layer, Error> {
    let mark = if file.text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let mut source = file.text[mark.len()..].replace("\r\n", "\n");
    if !source.ends_with('\n') {
        source.push('\n');
    }
    let edited = Outline::parse(&source).map(|root| {
        let editor = Editor { source: &source, is_json: serde_json::from_str::<IgnoredAny>(&source).is_ok() };
        let [old, new] = [(&*file.document, new), (new, &*file.document)]
            .map(|(own, other)| to_value(&without_shared_settings(own, other)));
        editor.splice(0..source.len(), &root, &old, &new)
    });
    let with_original_endings = |text: String| {
        mark.to_owned() + &if file.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
    };
    let read_back = edited.and_then(|text| Layer::parse(&file.path, with_original_endings(text)).ok());
    let cause = "it cannot be edited in place, perhaps for an anchor or alias in the part that changes; make the change by hand";
    let layer = read_back
        .filter(|layer| *layer.document == *new)
        .ok_or_else(|| Error::baseline(&file.path, None, cause))?;
    Ok(Layer { real_path: file.real_path.clone(), ..layer })
}

/// Empties each object that has the same settings in `other`. Its text is then kept without a tree being built of
/// its settings, which takes many times their size.
fn without_shared_settings(document: &Document, other: &Document) -> Document {
    let mut document = document.clone();
    for (id, object) in Arc::make_mut(&mut document.settings) {
        if other.settings.get(id) == Some(object) {
            object.fields = Arc::default();
        }
    }
    document
}

struct Editor<'a> {
    source: &'a str,
    /// The file is JSON, and stays JSON so that the program that wrote it can still read it.
    is_json: bool,
}

impl Editor<'_> {
    /// The text in `around`, with the node within it changed from `old` to `new`.
    fn splice(&self, around: Range<usize>, node: &Outline, old: &Value, new: &Value) -> String {
        if old == new {
            return self.source[around].to_owned();
        }
        let (span, text) = match (node.notation, plan(node, old, new)) {
            (Notation::BlockMap | Notation::BlockList, Some(steps)) if !steps.is_empty() => {
                block::edit(self, node, &steps, around.start)
            }
            (Notation::FlowMap | Notation::FlowList, Some(steps)) => {
                (node.span.clone(), flow::edit(self, node, &steps))
            }
            _ => (node.span.clone(), self.replacement(node, new)),
        };
        let (start, end) =
            (span.start.clamp(around.start, around.end), span.end.clamp(around.start, around.end));
        format!("{}{text}{}", &self.source[around.start..start], &self.source[end..around.end])
    }

    /// The text of `new`, for a node that cannot be edited child by child. Comments within the node are moved
    /// after it.
    fn replacement(&self, node: &Outline, new: &Value) -> String {
        let comment_line = |comment| format!("\n{}{comment}", self.indent(node.span.start));
        let comments = self.comments(node).into_iter().map(comment_line).join("");
        let lead = match node.notation {
            Notation::BlockList => "  ",
            _ if node.span.is_empty() => " ",
            _ => "",
        };
        format!("{lead}{}{comments}", self.inline(new))
    }

    /// The comments between a node's children, at any depth.
    fn comments(&self, node: &Outline) -> Vec<&str> {
        let (mut found, mut from) = (Vec::new(), node.span.start);
        for child in &node.children {
            found.extend(comments_in(&self.source[from..child.start()]));
            found.extend(self.comments(&child.value));
            from = child.value.span.end;
        }
        found
    }

    fn line_start(&self, at: usize) -> usize {
        self.source[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self.source[at..].find('\n').map_or(self.source.len(), |newline| at + newline + 1)
    }

    /// Whitespace as wide as the text before this offset on its line.
    fn indent(&self, at: usize) -> String {
        self.source[self.line_start(at)..at].chars().map(|c| if c == '\t' { c } else { ' ' }).collect()
    }

    /// A value in flow style.
    fn inline(&self, value: &Value) -> String {
        inline(value, self.is_json)
    }
}

/// The comments in the text between two values.
fn comments_in(gap: &str) -> impl Iterator<Item = &str> {
    gap.lines().filter_map(|line| line.find('#').map(|at| &line[at..]))
}

/// The part of the comments above an entry that is a section heading, and so stays if the entry is removed. A
/// heading ends at the last line that is blank or has a rule, such as `# --- Storage ---`.
fn section_heading(above: &str) -> &str {
    let is_ruled =
        |line: &str| ["---", "===", "###", "***", "~~~", "──"].iter().any(|rule| line.contains(rule));
    let remarks =
        above.split_inclusive('\n').rev().take_while(|line| !line.trim().is_empty() && !is_ruled(line));
    let section_heading = &above[..above.len() - remarks.map(str::len).sum::<usize>()];
    if section_heading.contains('#') { section_heading } else { "" }
}

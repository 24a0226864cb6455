//! Edits a YAML map or list in brackets, and keeps its line breaks. A line's comments stay as long as one of its
//! children does.

use std::collections::HashSet;

use itertools::Itertools;

use super::plan::ChildEdit;
use super::{Editor, section_heading};
use crate::baseline::text::outline::Outline;
use crate::baseline::text::yaml::Value;

/// The comments and the indent of one line within the brackets.
#[derive(Default, Clone)]
struct FlowLine {
    /// The comment lines above the line, and its indent. The line of the opening bracket has neither.
    lead: Option<(String, String)>,
    /// The comment at the end of the line, with the spaces before it.
    trailing_comment: String,
}

pub(super) fn edit(editor: &Editor<'_>, node: &Outline, steps: &[ChildEdit<'_>]) -> String {
    let (source, inside) = (editor.source, node.span.start + 1..node.span.end - 1);
    let (mut lines, line_of) = lines(editor, node);
    let closing_line = line_of[node.children.len()];
    let has_line_each =
        !node.children.is_empty() && line_of[0] > 0 && line_of[..node.children.len()].iter().all_unique();
    let indent = lines[line_of[0]].lead.clone().map(|(_, indent)| indent).unwrap_or_default();

    let mut placed: Vec<(usize, String)> = Vec::new();
    for step in steps {
        let text = match *step {
            ChildEdit::Keep { index, old, new } => {
                editor.splice(node.children[index].span(), &node.children[index].value, old, new)
            }
            ChildEdit::Leave(index) => source[node.children[index].span()].to_owned(),
            ChildEdit::Add { key, value } => added(editor, key, value, has_line_each.then_some(&indent)),
        };
        let line = match step.index() {
            Some(index) => line_of[index],
            None if has_line_each => {
                lines.push(FlowLine {
                    lead: Some((String::new(), indent.clone())),
                    trailing_comment: String::new(),
                });
                lines.len() - 1
            }
            None => placed.last().map_or(line_of[0], |(line, _)| *line),
        };
        placed.push((line, text));
    }
    let used: HashSet<usize> = placed.iter().map(|(line, _)| *line).collect();
    move_headings_down(&mut lines[..=closing_line], &used);

    let first_gap = &source[inside.start..node.children.first().map_or(inside.start, |first| first.start())];
    let last_gap = &source[node.children.last().map_or(inside.start, |last| last.value.span.end)..inside.end];
    let padding = |gap: &str| if gap == " " && !placed.is_empty() { " " } else { "" };
    let mut writer = LineWriter { text: source[node.span.start..inside.start].to_owned(), lines, current: 0 };
    if line_of[0] == 0 && !used.contains(&0) && !node.children.is_empty() {
        writer.lines[0].trailing_comment.clear();
    }
    writer.text += padding(first_gap);
    for (position, (line, text)) in placed.iter().enumerate() {
        writer.text += if position > 0 { "," } else { "" };
        writer.go_to(*line, if position > 0 { " " } else { "" });
        writer.text += text;
    }
    if last_gap.trim_start().starts_with(',') && !placed.is_empty() {
        writer.text.push(',');
    }
    writer.close(closing_line, line_of.iter().rev().nth(1) != Some(&closing_line), padding(last_gap));
    writer.text + &source[inside.end..node.span.end]
}

/// The collection's lines, and the index of the line of each child and then of the closing bracket.
fn lines(editor: &Editor<'_>, node: &Outline) -> (Vec<FlowLine>, Vec<usize>) {
    let closing = node.span.end - 1;
    let (mut lines, mut line_of, mut from) = (vec![FlowLine::default()], Vec::new(), node.span.start + 1);
    for span in node.children.iter().map(|child| child.span()).chain(std::iter::once(closing..closing)) {
        if let Some((rest_of_line, below)) = editor.source[from..span.start].split_once('\n') {
            if let (Some(at), Some(line)) = (rest_of_line.find('#'), lines.last_mut()) {
                line.trailing_comment = rest_of_line[rest_of_line[..at].trim_end().len()..].to_owned();
            }
            let above = below
                .split_inclusive('\n')
                .filter(|line| line.ends_with('\n') && line.trim() != ",")
                .join("");
            lines.push(FlowLine {
                lead: Some((above, editor.indent(span.start))),
                trailing_comment: String::new(),
            });
        }
        line_of.push(lines.len() - 1);
        from = span.end;
    }
    (lines, line_of)
}

/// Moves a section's heading from a line that is removed to the next line that stays, or to the last line.
fn move_headings_down(lines: &mut [FlowLine], used: &HashSet<usize>) {
    let (last, mut waiting) = (lines.len() - 1, String::new());
    for (index, line) in lines.iter_mut().enumerate() {
        let Some((above, _)) = &mut line.lead else { continue };
        if used.contains(&index) || index == last {
            above.insert_str(0, &std::mem::take(&mut waiting));
        } else {
            waiting += section_heading(above);
        }
    }
}

/// The text of a new child. `indent` is given if the child gets a line of its own; JSON is then pretty-printed.
fn added(editor: &Editor<'_>, key: Option<&Value>, value: &Value, indent: Option<&String>) -> String {
    let spread = indent.filter(|_| editor.is_json).and_then(|indent| {
        Some(serde_json::to_string_pretty(value).ok()?.replace('\n', &format!("\n{indent}")))
    });
    let value = spread.unwrap_or_else(|| editor.inline(value));
    match key {
        Some(key) => format!("{}: {value}", editor.inline(key)),
        None => value,
    }
}

struct LineWriter {
    text: String,
    lines: Vec<FlowLine>,
    current: usize,
}

impl LineWriter {
    /// Moves on to `line`, or writes `space` if it is the current line. A line's comments are written only
    /// once.
    fn go_to(&mut self, line: usize, space: &str) {
        if line == self.current {
            self.text += space;
            return;
        }
        self.text += &std::mem::take(&mut self.lines[self.current].trailing_comment);
        self.text.push('\n');
        match &mut self.lines[line].lead {
            Some((above, indent)) => self.text += &(std::mem::take(above) + indent),
            None => self.text += &self.deepest_indent(),
        }
        self.current = line;
    }

    /// Ends the last child's line where needed, so that the closing bracket does not land in a comment.
    fn close(&mut self, line: usize, is_alone: bool, padding: &str) {
        if !is_alone && line != self.current {
            if self.lines[self.current].trailing_comment.is_empty() {
                self.current = line;
            }
            if let Some((above, _)) = &mut self.lines[line].lead {
                *above = section_heading(above).to_owned();
            }
        }
        self.go_to(line, padding);
    }

    fn deepest_indent(&self) -> String {
        let indents = self.lines.iter().filter_map(|line| Some(&line.lead.as_ref()?.1));
        indents.max_by_key(|indent| indent.len()).cloned().unwrap_or_default()
    }
}

//! Edits a YAML map or list in block style. A child is moved or removed with the comments above it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;

use super::plan::ChildEdit;
use super::{Editor, section_heading};
use crate::baseline::text::emit::emit;
use crate::baseline::text::outline::{Notation, Outline};
use crate::baseline::text::yaml::Value;

/// Returns the range to replace, which begins no earlier than `limit`, and the new text for it.
pub(super) fn edit(
    editor: &Editor<'_>,
    node: &Outline,
    steps: &[ChildEdit<'_>],
    limit: usize,
) -> (Range<usize>, String) {
    let (source, first) = (editor.source, node.span.start);
    let (indent, is_list) = (editor.indent(first), node.notation == Notation::BlockList);
    // In `- name: x`, the map begins on the dash's line. The dash must stay if that first key is removed.
    let shares_line = !source[editor.line_start(first)..first].trim().is_empty();
    let mut start = if shares_line { first } else { editor.line_start(first) };
    while is_list
        && start > limit
        && source[editor.line_start(start - 1)..start].trim_start().starts_with('#')
    {
        start = editor.line_start(start - 1);
    }
    let ends = node.children.iter().map(|child| editor.line_end(child.value.span.end));
    let owned = std::iter::once(start).chain(ends).tuple_windows().map(|(from, to)| from..to).collect_vec();
    let is_spaced = is_list && owned.get(1).is_some_and(|second| source[second.clone()].starts_with('\n'));
    let mut kept_comments = comments_to_keep(source, node, &owned, steps);

    let mut parts = Vec::new();
    for step in steps {
        let own = match *step {
            ChildEdit::Keep { index, old, new } => {
                editor.splice(owned[index].clone(), &node.children[index].value, old, new)
            }
            ChildEdit::Leave(index) => source[owned[index].clone()].to_owned(),
            ChildEdit::Add { key, value } => added(key, value, &indent),
        };
        let own = if shares_line && step.index() == Some(0) { format!("{indent}{own}") } else { own };
        parts.push(match step.index().and_then(|index| kept_comments.remove(&index)) {
            Some(comments) => comments + own.trim_start_matches('\n'),
            None => own,
        });
    }
    parts.extend(kept_comments.remove(&owned.len()));
    let text = match is_spaced {
        true => parts.iter().map(|part| part.trim_start_matches('\n')).join("\n"),
        false => parts.concat(),
    };
    let text = if shares_line { text.trim_start_matches(' ').to_owned() } else { text };
    (start..owned[owned.len() - 1].end, text)
}

fn added(key: Option<&Value>, value: &Value, indent: &str) -> String {
    let alone = match key {
        Some(key) => Value::Mapping([(key.clone(), value.clone())].into_iter().collect()),
        None => Value::Sequence(vec![value.clone()]),
    };
    emit(&alone).lines().map(|line| format!("{indent}{line}\n")).join("")
}

/// The comments that stay although the child below them is removed, by the index of the next child that stays. A
/// comment above a stage or a list may be about more than that child, so only a comment on a single entry is
/// removed.
fn comments_to_keep(
    source: &str,
    node: &Outline,
    owned: &[Range<usize>],
    steps: &[ChildEdit<'_>],
) -> HashMap<usize, String> {
    let kept: HashSet<usize> = steps.iter().filter_map(ChildEdit::index).collect();
    let (mut kept_comments, mut waiting) = (HashMap::new(), String::new());
    for (index, child) in node.children.iter().enumerate() {
        if kept.contains(&index) {
            kept_comments.insert(index, std::mem::take(&mut waiting));
            continue;
        }
        let text = &source[owned[index].clone()];
        let lines = text
            .split_inclusive('\n')
            .take_while(|line| line.trim().is_empty() || line.trim().starts_with('#'));
        let above = &text[..lines.map(str::len).sum()];
        let is_entry = child.value.notation == Notation::Scalar;
        waiting += if is_entry || !above.contains('#') { section_heading(above) } else { above };
    }
    kept_comments.insert(owned.len(), waiting);
    kept_comments.retain(|_, comments| !comments.is_empty());
    kept_comments
}

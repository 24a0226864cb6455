//! Cuts one YAML document into its list's items, by its indents alone.

use std::collections::HashSet;
use std::io;

use super::source::NumberedReader;
use super::{PartText, Receiver};
use crate::input::forms::documents::client;
use crate::input::forms::documents::dump::yaml_key;
use crate::input::part::{Slot, Syntax};

/// An object has a few keys of its own, so no more than this many are remembered.
const MAX_KEYS: usize = 64;

#[derive(Default)]
struct YamlCutter {
    /// The indent of the document's own keys.
    margin: usize,
    /// Outputs that were appended to one file have no `---` between them, so a repeated key ends one.
    keys: HashSet<Vec<u8>>,
    is_bare_list: bool,
    is_in_list: bool,
    had_list: bool,
    /// The indent of the items' dashes.
    dash: Option<usize>,
    envelope: PartText,
    item: PartText,
}

/// Reads the document that the source's current line opens.
pub(super) fn document(source: &mut NumberedReader<'_>, receiver: Receiver<'_>) -> io::Result<()> {
    let margin = indent(&source.current);
    let is_list = source.current[margin..].starts_with(b"-");
    let mut cutter = YamlCutter {
        margin,
        is_bare_list: is_list,
        is_in_list: is_list,
        had_list: is_list,
        ..Default::default()
    };
    cutter.envelope.line = source.current_line;
    // The first line is never put back, or it would open the same document for ever.
    if !cutter.take(&mut source.current, source.current_line, receiver)? {
        cutter.envelope.push(&source.current);
    }
    while source.next_line()? && cutter.take(&mut source.current, source.current_line, receiver)? {}
    source.put_back(0);
    cutter.end_item(receiver)?;
    // A bare list has no envelope, only comments before its first item.
    if is_list {
        cutter.envelope.text.clear();
    }
    cutter.envelope.send(Syntax::Yaml, if cutter.had_list { Slot::List } else { Slot::Alone }, receiver)
}

fn indent(line: &[u8]) -> usize {
    line.iter().take_while(|&&byte| byte == b' ').count()
}

fn is_blank(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start(), [] | [b'#', ..])
}

impl YamlCutter {
    /// Returns whether the line belongs to the document.
    fn take(&mut self, line: &mut [u8], number: u64, receiver: Receiver<'_>) -> io::Result<bool> {
        let indent = indent(line);
        let text = &line[indent..];
        let has_dash = matches!(text, [b'-', b' ' | b'\r' | b'\n', ..]);
        if has_dash && self.is_in_list && indent >= self.margin && *self.dash.get_or_insert(indent) == indent
        {
            self.end_item(receiver)?;
            line[indent] = b' ';
            self.item.line = number;
            self.item.push(line);
            return Ok(true);
        }
        if indent <= self.margin
            && !is_blank(text)
            && !(has_dash && indent == self.margin && !self.is_in_list)
        {
            let is_own = indent == self.margin && !self.is_bare_list && !client::is_message(text);
            let Some((key, value)) = yaml_key(text).filter(|_| is_own) else { return Ok(false) };
            if self.keys.len() < MAX_KEYS && !self.keys.insert(key.to_vec()) {
                return Ok(false);
            }
            self.end_item(receiver)?;
            self.is_in_list = key == b"items" && is_blank(value);
            self.had_list |= self.is_in_list;
        }
        let part = if self.item.text.is_empty() { &mut self.envelope } else { &mut self.item };
        part.push(line);
        Ok(true)
    }

    fn end_item(&mut self, receiver: Receiver<'_>) -> io::Result<()> {
        if self.item.text.is_empty() { Ok(()) } else { self.item.send(Syntax::Yaml, Slot::Item, receiver) }
    }
}

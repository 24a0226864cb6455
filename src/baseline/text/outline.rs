//! Where each value of a YAML file lies in its text.

use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput};

/// No baseline nests nearly this deep, and the outline is built by recursion.
const MAX_DEPTH: usize = 64;

/// A value's place in the text, and those of the values within it.
#[derive(Debug)]
pub(super) struct Outline {
    /// From the value's first byte to its last, with no comment or blank after it.
    pub span: Range<usize>,
    pub notation: Notation,
    pub children: Vec<Child>,
    /// A scalar's text without its quotes.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Notation {
    Scalar,
    BlockMap,
    BlockList,
    FlowMap,
    FlowList,
}

#[derive(Debug)]
pub(super) struct Child {
    pub key: Option<Outline>,
    pub value: Outline,
}

impl Child {
    pub fn start(&self) -> usize {
        self.key.as_ref().unwrap_or(&self.value).span.start
    }

    pub fn span(&self) -> Range<usize> {
        self.start()..self.value.span.end
    }
}

impl Outline {
    /// The outline of the first document, if it is a map.
    pub fn parse(source: &str) -> Option<Self> {
        let wide = source.char_indices().enumerate().filter(|(_, (_, character))| !character.is_ascii());
        let wide_characters =
            wide.map(|(index, (at, character))| (index, at + character.len_utf8())).collect();
        let mut builder =
            OutlineBuilder { source, events: Parser::new_from_str(source), wide_characters, last_end: 0 };
        let (event, span) = std::iter::from_fn(|| builder.next())
            .find(|(event, _)| matches!(event, Event::MappingStart(..)))?;
        builder.value(event, span, 0)
    }

    fn scalar(span: Range<usize>, text: String) -> Self {
        Self { span, notation: Notation::Scalar, children: Vec::new(), text }
    }

    pub fn get(&self, key: &str) -> Option<&Child> {
        self.children.iter().find(|child| child.key.as_ref().is_some_and(|own| own.text == key))
    }
}

/// Turns the parser's events into outlines.
struct OutlineBuilder<'a> {
    source: &'a str,
    events: Parser<'a, StrInput<'a>>,
    /// The index of each character that is not ASCII, and the byte offset of its end. The parser counts characters.
    wide_characters: Vec<(usize, usize)>,
    /// The end of the last scalar or bracket.
    last_end: usize,
}

impl<'a> OutlineBuilder<'a> {
    fn next(&mut self) -> Option<(Event<'a>, Range<usize>)> {
        let (event, Span { start, end }) = self.events.next()?.ok()?;
        Some((event, self.byte_offset(start.index())..self.byte_offset(end.index())))
    }

    fn byte_offset(&self, character: usize) -> usize {
        let before = self.wide_characters.partition_point(|&(index, _)| index < character);
        let offset = match self.wide_characters[..before].last() {
            Some(&(index, end)) => end + (character - index - 1),
            None => character,
        };
        offset.min(self.source.len())
    }

    fn value(&mut self, event: Event<'a>, span: Range<usize>, depth: usize) -> Option<Outline> {
        let raw = self.source.get(span.clone())?;
        let outline = match event {
            _ if depth > MAX_DEPTH => return None,
            Event::Scalar(text, ScalarStyle::Plain, ..) if text.is_empty() => self.empty_value(),
            Event::Scalar(text, style, ..) => {
                Outline::scalar(span.start..span.start + scalar_length(raw, style)?, text.into_owned())
            }
            Event::Alias(_) => Outline::scalar(span, String::new()),
            Event::MappingStart(..) if raw.starts_with('{') => {
                self.collection(Notation::FlowMap, span, depth)?
            }
            Event::MappingStart(..) => self.collection(Notation::BlockMap, span, depth)?,
            Event::SequenceStart(..) if raw.starts_with('[') => {
                self.collection(Notation::FlowList, span, depth)?
            }
            Event::SequenceStart(..) => self.collection(Notation::BlockList, span, depth)?,
            _ => return None,
        };
        self.last_end = outline.span.end;
        Some(outline)
    }

    /// The position of an omitted value, as in `key:` with nothing after it.
    fn empty_value(&self) -> Outline {
        let rest = &self.source[self.last_end..];
        let blanks = rest.len() - rest.trim_start().len();
        let at = self.last_end + if rest[blanks..].starts_with([':', '-']) { blanks + 1 } else { 0 };
        Outline::scalar(at..at, String::new())
    }

    fn collection(&mut self, notation: Notation, opening: Range<usize>, depth: usize) -> Option<Outline> {
        let before = self.last_end;
        let mut children = Vec::new();
        let closing = loop {
            let (event, span) = self.next()?;
            if matches!(event, Event::MappingEnd | Event::SequenceEnd) {
                break span;
            }
            let first = self.value(event, span, depth + 1)?;
            children.push(if matches!(notation, Notation::BlockMap | Notation::FlowMap) {
                let (event, span) = self.next()?;
                Child { key: Some(first), value: self.value(event, span, depth + 1)? }
            } else {
                Child { key: None, value: first }
            });
        };
        let span = match notation {
            Notation::BlockMap => children.first()?.start()..self.last_end,
            Notation::BlockList => self.dash(before..children.first()?.start())?..self.last_end,
            _ => opening.start..closing.start + 1,
        };
        children.shrink_to_fit();
        Some(Outline { span, notation, children, text: String::new() })
    }

    /// The dash of a list's first item, in the text that precedes the item.
    fn dash(&self, gap: Range<usize>) -> Option<usize> {
        let mut end = gap.end;
        self.source.get(gap)?.split_inclusive('\n').rev().find_map(|line| {
            let at = end - line.trim_start().len();
            end -= line.len();
            line.trim_start().starts_with('-').then_some(at)
        })
    }
}

/// The length of a scalar's own text. The parser's span of a quoted scalar also includes a comment that follows
/// it.
fn scalar_length(raw: &str, style: ScalarStyle) -> Option<usize> {
    let mut bytes = raw.bytes().enumerate().skip(1).peekable();
    loop {
        match (style, bytes.next()) {
            (ScalarStyle::Plain | ScalarStyle::Literal | ScalarStyle::Folded, _) => {
                return Some(raw.trim_end().len());
            }
            (ScalarStyle::DoubleQuoted, Some((_, b'\\'))) => _ = bytes.next(),
            (ScalarStyle::DoubleQuoted, Some((at, b'"'))) => return Some(at + 1),
            (ScalarStyle::SingleQuoted, Some((at, b'\''))) => {
                if bytes.next_if(|&(_, next)| next == b'\'').is_none() {
                    return Some(at + 1);
                }
            }
            (_, Some(_)) => {}
            (_, None) => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_holds_the_value_and_nothing_else() {
        let source = "\
# Größe — überall
a: 'it''s' # café's
b: \"say \\\"é\\\"\"  # \"quoted\"
c:
d:   # a - dash
# - not this
- é
- [x, {y: z}] # ]
e: |
  naïve
  text

f: {g: , h: &i 1, j: *i}
";
        let root = Outline::parse(source).unwrap();
        let texts: Vec<_> = root.children.iter().map(|child| &source[child.value.span.clone()]).collect();
        assert_eq!(
            texts,
            [
                "'it''s'",
                r#""say \"é\"""#,
                "",
                "- é\n- [x, {y: z}]",
                "|\n  naïve\n  text",
                "{g: , h: &i 1, j: *i}"
            ]
        );
        assert!(source[..root.get("c").unwrap().value.span.start].ends_with("c:"));
    }
}

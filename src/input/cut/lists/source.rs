//! A text that is read by lines or by bytes, with its line numbers.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use crate::input::part::MAX_OBJECT;
use crate::input::unwrap::layout::HEAD;

pub(super) struct NumberedReader<'a> {
    /// What was put back, and is read before the rest.
    returned: VecDeque<u8>,
    rest: BufReader<&'a mut dyn Read>,
    /// The line of the next byte, from 1.
    pub line: u64,
    /// The line that was read last, or the beginning of a very long one, and its number.
    pub current: Vec<u8>,
    pub current_line: u64,
}

impl<'a> NumberedReader<'a> {
    pub fn new(text: &'a mut dyn Read) -> Self {
        let rest = BufReader::with_capacity(HEAD, text);
        Self { returned: VecDeque::new(), rest, line: 1, current: Vec::new(), current_line: 1 }
    }

    /// A caller that consumes line ends from this reader must add them to `line`.
    pub fn bytes(&mut self) -> &mut dyn BufRead {
        if self.returned.is_empty() { &mut self.rest } else { &mut self.returned }
    }

    /// Returns whether there was another line.
    pub fn next_line(&mut self) -> io::Result<bool> {
        self.current.clear();
        self.current_line = self.line;
        let bytes = (&mut self.returned).chain(&mut self.rest);
        bytes.take(MAX_OBJECT as u64 + 1).read_until(b'\n', &mut self.current)?;
        self.line += u64::from(self.current.ends_with(b"\n"));
        Ok(!self.current.is_empty())
    }

    /// Has the current line read again, from this offset.
    pub fn put_back(&mut self, from: usize) {
        self.line = self.current_line;
        self.current.drain(..).skip(from).rev().for_each(|byte| self.returned.push_front(byte));
    }
}

//! Finds the log records in JSON of any shape, without building a tree.
//!
//! A [`Walker`] makes one [`Fields`] of each top-level value and of each element of an array, with nested
//! objects flattened into it. It hands those that have a message to a [`Sink`].

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::Fields;
use super::role::Role;

pub(crate) const MAX_DEPTH: usize = 128;
pub(crate) const TOO_DEEP: &str = "its JSON is nested more than 128 deep";

/// Why a walk ended before its text did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    /// Something other than an array or an object begins at this offset.
    Text(usize),
    /// The JSON is invalid at this offset.
    Invalid(usize),
    CutShort,
    TooDeep,
}

impl From<JiterError> for Stop {
    fn from(error: JiterError) -> Self {
        use JsonErrorType::{
            EofWhileParsingList, EofWhileParsingObject, EofWhileParsingString, EofWhileParsingValue,
        };
        match error.error_type {
            JiterErrorType::JsonError(
                EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue,
            ) => Self::CutShort,
            _ => Self::Invalid(error.index),
        }
    }
}

/// Receives what a walk finds. Each offset is that of the end of a value.
pub(crate) trait Sink {
    fn fields(&mut self, fields: &Fields, offset: usize);

    /// Is called with the message's offset before its fields are complete, so that the sink can work out its
    /// line.
    fn message_at(&mut self, _offset: usize) {}
}

/// The buffers of a walk, which are reused so that a line allocates nothing.
#[derive(Default)]
pub(crate) struct Walker {
    /// The values that are open, outermost first.
    open: Vec<Fields>,
    unescaped: Vec<u8>,
}

impl Walker {
    /// Walks the arrays and objects with which `text` begins. The text must be valid UTF-8.
    pub fn walk(&mut self, text: &[u8], sink: &mut impl Sink) -> Result<(), Stop> {
        let json = Jiter::with_tape(text, std::mem::take(&mut self.unescaped));
        let mut walk = Walk { json, open: &mut self.open, sink, top: 0, nesting: 0 };
        let outcome = walk.top_level_values(text.len());
        self.unescaped = walk.json.into_tape();
        outcome
    }
}

struct Walk<'a, S> {
    json: Jiter<'a>,
    open: &'a mut Vec<Fields>,
    sink: &'a mut S,
    /// The index of the fields that are being filled.
    top: usize,
    nesting: usize,
}

impl<S: Sink> Walk<'_, S> {
    fn top_level_values(&mut self, length: usize) -> Result<(), Stop> {
        while self.json.current_index() < length {
            match self.json.peek() {
                Ok(first @ (Peek::Array | Peek::Object)) => {
                    self.begin(0);
                    self.value(first, Role::Unknown)?;
                    self.emit();
                }
                Ok(_) => return Err(Stop::Text(self.json.current_index())),
                Err(_) => break,
            }
        }
        Ok(())
    }

    fn begin(&mut self, top: usize) {
        self.top = top;
        if self.open.len() <= top {
            self.open.push(Fields::default());
        }
        match &mut self.open[..=top] {
            [.., parent, fields] => fields.inherit(parent),
            alone => alone[0].clear(),
        }
    }

    /// Gives the finished fields to the sink. A `{"key": …, "value": …}` pair becomes a field of its parent
    /// instead.
    fn emit(&mut self) {
        match &mut self.open[..=self.top] {
            [.., parent, pair] if pair.has(Role::PairKey) && pair.has(Role::PairValue) => {
                parent.set(Role::from_key(Role::Unknown, pair.get(Role::PairKey)), pair.get(Role::PairValue));
            }
            [.., fields] if fields.has(Role::Message) => self.sink.fields(fields, self.json.current_index()),
            _ => {}
        }
    }

    #[inline(always)]
    fn value(&mut self, first: Peek, role: Role) -> Result<(), Stop> {
        match first {
            Peek::String if role == Role::Ignored => _ = self.json.known_bytes()?,
            Peek::String => self.string(role)?,
            Peek::Object | Peek::Array => self.nested(first, role)?,
            Peek::True | Peek::False => {
                let value = self.json.known_bool(first)?;
                if role == Role::PairValue {
                    self.open[self.top].set(role, if value { b"true" } else { b"false" });
                }
            }
            Peek::Null => self.json.known_null()?,
            _ => self.number(first, role)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self, role: Role) -> Result<(), Stop> {
        if role == Role::Unnamed && self.open[self.top].has(Role::Message) {
            return self.next_in_list();
        }
        let fields = &mut self.open[self.top];
        let had_message = fields.has(Role::Message);
        fields.set(role, self.json.known_str()?.as_bytes());
        if !had_message && fields.has(Role::Message) {
            self.sink.message_at(self.json.current_index());
        }
        Ok(())
    }

    /// Reads a further string of a list. If that is another log line, the line before it goes to the sink
    /// first.
    fn next_in_list(&mut self) -> Result<(), Stop> {
        let (start, fields) = (self.json.current_index(), &mut self.open[self.top]);
        let text = self.json.known_str()?;
        let is_line = text.contains(' ');
        if is_line {
            self.sink.fields(fields, start);
            fields.forget_message();
        }
        fields.set(Role::Unnamed, text.as_bytes());
        if is_line {
            self.sink.message_at(self.json.current_index());
        }
        Ok(())
    }

    fn number(&mut self, first: Peek, role: Role) -> Result<(), Stop> {
        let number = self.json.known_float(first)?;
        // journald writes a message that is not printable as a list of its bytes.
        if role == Role::Unnamed && f64::from(number as u8) == number {
            self.open[self.top].push_byte(number as u8);
        }
        self.open[self.top].set_number(role, number);
        Ok(())
    }

    fn nested(&mut self, first: Peek, role: Role) -> Result<(), Stop> {
        self.nesting += 1;
        if self.nesting > MAX_DEPTH {
            return Err(Stop::TooDeep);
        }
        match (first, role) {
            (Peek::Object, Role::Unnamed) => {
                self.begin(self.top + 1);
                self.members(role)?;
                self.emit();
                self.top -= 1;
            }
            (Peek::Object, _) => self.members(role)?,
            (_, Role::Ignored | Role::Ranges) => self.elements(role)?,
            _ => self.list(role)?,
        }
        self.nesting -= 1;
        Ok(())
    }

    fn members(&mut self, parent: Role) -> Result<(), Stop> {
        let mut next = self.json.next_object_bytes()?.map(|key| Role::from_key(parent, key));
        while let Some(role) = next {
            let first = self.json.peek()?;
            self.value(first, role)?;
            next = self.json.next_key_bytes()?.map(|key| Role::from_key(parent, key));
        }
        Ok(())
    }

    fn elements(&mut self, role: Role) -> Result<(), Stop> {
        let mut next = self.json.known_array()?;
        while let Some(first) = next {
            self.value(first, role)?;
            next = self.json.array_step()?;
        }
        Ok(())
    }

    fn list(&mut self, role: Role) -> Result<(), Stop> {
        self.begin(self.top + 1);
        self.elements(Role::Unnamed)?;
        if let [.., parent, list] = &mut self.open[..=self.top] {
            match role {
                Role::Message if list.has(Role::Bytes) => {
                    parent.set(Role::Message, list.get(Role::Bytes));
                    self.sink.message_at(self.json.current_index());
                }
                Role::Attributes => parent.take_labels(list),
                _ => {}
            }
        }
        self.emit();
        self.top -= 1;
        Ok(())
    }
}

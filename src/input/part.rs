//! What a text can hold beside records: audit events, and the parts of a dump.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, DeserializeOwned};

use crate::input::utf8::lossy_text;
use crate::input::yaml_limits::{self, Excess};

/// An object is held whole. etcd stores none over 1.5 MiB.
pub(super) const MAX_OBJECT: usize = 16 << 20;

/// How audit events are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum AuditForm {
    /// The apiserver's own JSON.
    Native,
    /// The apiserver's old text format.
    Legacy,
    /// An event somewhere within a JSON value, as a log collector or a cloud exports it.
    Nested,
    /// A block of zeros where events were. The text is the part of the line before the zeros.
    Zeroed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    Yaml,
    /// Kubernetes' KYAML: YAML in brackets, with every value in quotes.
    Flow,
}

/// Where a part stands in its document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slot {
    /// The whole document, such as one object.
    Alone,
    /// An element of a list.
    Item,
    /// The list that held the items before this part, without those items. For a bare array the text is empty.
    List,
    /// The beginning of something that could not be read to its end.
    Broken(Flaw),
}

/// Why a part of an audit log or a dump could not be read. It quotes nothing, since that may be secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flaw {
    CutShort,
    Invalid,
    TooLarge,
    TooDeep,
    TooAliased,
    TooMany,
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CutShort => "it is cut short",
            Self::Invalid => "it is damaged",
            Self::TooLarge => "it has an object over 16 MiB",
            Self::TooDeep => "it has an object nested more than 128 deep",
            Self::TooAliased => "it has an object whose aliases expand beyond 16 MiB",
            Self::TooMany => "it tells of more objects or requests than a bring-up has",
        })
    }
}

/// One object, or a list's envelope.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Part<'a> {
    pub text: &'a [u8],
    pub syntax: Syntax,
    pub slot: Slot,
    pub line: u64,
}

impl Flaw {
    pub fn parse_json<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Self> {
        serde_json::from_str(json).map_err(|error| Self::from_error(&error))
    }

    /// Neither parser has a code for its limit on nesting.
    fn from_error(error: &dyn fmt::Display) -> Self {
        if error.to_string().contains("recursion limit") { Self::TooDeep } else { Self::Invalid }
    }
}

impl<'a> Part<'a> {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Flaw> {
        Flaw::parse_json(&self.to_json()?)
    }

    /// The same value in JSON, whatever its syntax.
    pub fn to_json(self) -> Result<Cow<'a, str>, Flaw> {
        let text = lossy_text(self.text);
        if self.syntax == Syntax::Json {
            return Ok(text);
        }
        yaml_limits::check(&text).map_err(|excess| match excess {
            Excess::Brackets => Flaw::TooDeep,
            Excess::Aliases => Flaw::TooAliased,
        })?;
        let value: serde_json::Value =
            serde_yaml::from_str(&text).map_err(|error| Flaw::from_error(&error))?;
        Ok(value.to_string().into())
    }
}

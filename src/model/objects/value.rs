//! The value of one field of an object.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::model::WorkloadType;
use crate::model::checksum::crc32;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Value {
    Bool(bool),
    Number(i64),
    Text(Arc<str>),
    /// Names in no order, such as a CRD's versions or a rule's verbs.
    Set(BTreeSet<String>),
    /// Container images, each in its normal spelling. An expected one may name its containers: `app=shop:2`.
    Images(Arc<BTreeSet<String>>),
    WorkloadType(WorkloadType),
    /// How many there are of something.
    Count(u64),
    /// The checksum of a text that is too long or too private to show.
    Digest(u32),
    /// A credential. Only its presence is kept, since a short credential could be guessed from its digest.
    Hidden,
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn set(members: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::Set(members.into_iter().map(|member| member.to_string()).collect())
    }

    pub fn images(images: impl IntoIterator<Item = String>) -> Self {
        Self::Images(Arc::new(images.into_iter().collect()))
    }

    pub fn digest(text: &str) -> Self {
        Self::Digest(crc32(text))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_workload_type(&self) -> Option<WorkloadType> {
        if let Self::WorkloadType(workload) = self { Some(*workload) } else { None }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Bool(_) | Self::Number(_) | Self::Text(_))
    }

    /// The members of a set, or the one text.
    pub fn members(&self) -> impl Iterator<Item = &str> + Clone {
        let set = match self {
            Self::Set(set) => Some(set),
            Self::Images(images) => Some(&**images),
            _ => None,
        };
        set.into_iter().flatten().map(String::as_str).chain(self.as_text())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Count(count) => count.fmt(f),
            Self::WorkloadType(workload) => workload.fmt(f),
            Self::Text(text) => f.write_str(text),
            Self::Set(_) | Self::Images(_) if self.members().next().is_none() => f.write_str("none"),
            Self::Set(_) | Self::Images(_) => write!(f, "{}", self.members().format(", ")),
            Self::Digest(digest) => write!(f, "digest {digest:08x}"),
            Self::Hidden => f.write_str("hidden"),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

//! Keeps the fields of one JSON object, logfmt line or CSV row, by their [`Role`].
//!
//! `json`, `logfmt` and `columns` find the fields. [`Fields::content`] then says whether they wrap a log line,
//! or are a record themselves.

pub(crate) mod columns;
pub(crate) mod json;
pub(crate) mod logfmt;
pub(crate) mod role;

use jiff::Timestamp;

use self::role::Role;
use crate::input::forms::documents::audit;
use crate::input::forms::records::klog;
use crate::input::forms::wrappers::section;
use crate::input::origin::{Origin, names_other_component};
use crate::input::record::{Level, MAX_RECORD, UNKNOWN_SOURCE};
use crate::input::stamp::{self, Stamp};
use crate::input::utf8::lossy_text;

/// How a record begins in klog's JSON format.
pub(super) const JSON_LOGGING: &[u8] = b"{\"ts\":";
/// A field whose klog header comes later than this only quotes a record.
const MAX_PREFIX: usize = 256;

const ROLES: usize = Role::Unknown as usize + 1;

/// The values of a structured record that rules read, with their keys in klog's text form.
const VALUES: [(Role, &str); 5] = [
    (Role::Error, " err="),
    (Role::PairKey, " key="),
    (Role::Ranges, " CIDRs="),
    (Role::Gate, " featureGate="),
    (Role::PairValue, " value="),
];

/// What some fields hold.
pub(crate) enum FieldsContent<'a> {
    /// Lines of a log, still with their headers.
    Text,
    /// A record whose header is in fields.
    Record { level: Level, stamp: Stamp, source: &'a [u8] },
    /// A line of the etcd client, which has its own logger and clock format.
    EtcdClient(Option<Stamp>),
}

/// One value for each role. It is reused from object to object, so that reading them allocates nothing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fields {
    fields: [Vec<u8>; ROLES],
    /// A bit for each role that was set.
    present: u64,
    /// The message is known to hold a record, so no other field replaces it.
    holds_record: bool,
    epoch: Option<f64>,
}

fn holds_record(value: &[u8]) -> bool {
    value.len() > 24
        && (klog::header(value).is_some()
            || value.starts_with(JSON_LOGGING)
            || audit::is_native(value)
            || klog::find(&value[..value.len().min(MAX_PREFIX)]).is_some())
}

impl Fields {
    pub fn clear(&mut self) {
        (self.present, self.holds_record, self.epoch) = (0, false, None);
    }

    /// Clears the fields for an element of an array in `parent`, and copies the parent's labels.
    pub fn inherit(&mut self, parent: &Self) {
        self.clear();
        self.take_labels(parent);
    }

    pub fn take_labels(&mut self, other: &Self) {
        for role in
            [Role::Pod, Role::AmbiguousPod, Role::Host, Role::Cluster, Role::Container, Role::Unit, Role::Tag]
        {
            if other.has(role) {
                self.put(role, other.get(role));
            }
        }
    }

    pub fn push_byte(&mut self, byte: u8) {
        if !self.has(Role::Bytes) {
            self.put(Role::Bytes, &[]);
        }
        if self.get(Role::Bytes).len() < MAX_RECORD {
            self.fields[Role::Bytes as usize].push(byte);
        }
    }

    pub fn has(&self, role: Role) -> bool {
        self.present & (1 << role as u32) != 0
    }

    pub fn get(&self, role: Role) -> &[u8] {
        if self.has(role) { &self.fields[role as usize] } else { &[] }
    }

    fn put(&mut self, role: Role, value: &[u8]) {
        self.present |= 1 << role as u32;
        self.fields[role as usize].clear();
        self.fields[role as usize].extend_from_slice(value);
    }

    pub fn forget_message(&mut self) {
        self.present &= !(1 << Role::Message as u32);
        self.holds_record = false;
    }

    pub fn set_number(&mut self, role: Role, number: f64) {
        match role {
            Role::Epoch | Role::Time => self.epoch = Some(number),
            Role::Verbosity => {}
            _ => return,
        }
        self.put(role, &[]);
    }

    pub fn set(&mut self, role: Role, value: &[u8]) {
        match role {
            Role::Message | Role::Unnamed | Role::Unknown => self.offer_message(role, value),
            Role::Source
                if !memchr::memrchr(b'.', value).is_some_and(|dot| value[dot..].starts_with(b".go")) => {}
            Role::Service => self.put(Role::Tag, value),
            Role::Ranges if self.has(role) => {
                if self.get(role).len() < MAX_PREFIX {
                    self.fields[role as usize].extend([b" ", value].concat());
                }
            }
            Role::Ignored => {}
            _ if value.is_empty() => {}
            _ => self.put(role, value),
        }
    }

    /// Takes a value that may be the message. A value with a klog header wins over one that only has a fitting key.
    fn offer_message(&mut self, role: Role, value: &[u8]) {
        let is_word = || !value.iter().any(u8::is_ascii_whitespace);
        if role == Role::Unnamed && is_word() {
            let word = lossy_text(value);
            if word.contains("apiserver-") {
                self.put(Role::Pod, value);
            } else if names_other_component(&word) {
                self.put(Role::Container, value);
            }
            return;
        }
        self.present |= u64::from(role == Role::Unknown) << Role::Unknown as u32;
        if self.holds_record || self.is_json_logging() && self.has(Role::Message) {
            return;
        }
        self.holds_record = holds_record(value);
        // The key `line` usually holds the message, but digits alone are the line number in a Go file.
        let is_named =
            role != Role::Unknown && !(self.has(Role::Message) && value.iter().all(u8::is_ascii_digit));
        let is_nested = !self.has(Role::Message) && value.starts_with(b"{\"");
        let is_heading = || !self.has(Role::Message) && section::heading(value).is_some();
        if self.holds_record || is_named || is_nested || is_heading() {
            self.put(Role::Message, value);
        }
    }

    fn is_json_logging(&self) -> bool {
        self.has(Role::Epoch) && self.epoch.is_some() && self.has(Role::Source)
    }

    pub fn epoch(&self) -> Option<f64> {
        self.epoch
    }

    /// When the record was written or collected, if the fields give a time with a zone.
    pub fn instant(&self) -> Option<Timestamp> {
        self.epoch.map_or_else(|| stamp::instant(self.get(Role::Time)), stamp::epoch_instant)
    }

    /// Whether the message goes on in the next object. Docker says so only by leaving off the line end.
    pub fn is_partial(&self) -> bool {
        const DOCKER: u64 = 1 << Role::Message as u32 | 1 << Role::Stream as u32 | 1 << Role::Time as u32;
        matches!(self.get(Role::Partial), b"P" | b"true")
            || (self.present & !(1 << Role::Unknown as u32) == DOCKER
                && !self.get(Role::Message).ends_with(b"\n"))
    }

    /// What the fields hold. If the file `has_headers`, a level and a time alone do not make a record, since a
    /// collector adds those to continuation lines too.
    pub fn content(&self, has_headers: bool) -> FieldsContent<'_> {
        if self.holds_record {
            return FieldsContent::Text;
        }
        if self.get(Role::Logger) == b"etcd-client"
            || self.get(Role::Message) == b"retrying of unary invoker failed"
        {
            return FieldsContent::EtcdClient(Stamp::from_wall_clock(self.get(Role::Epoch)));
        }
        let stamp = || self.epoch.map_or_else(|| Stamp::from_text(self.get(Role::Time)), Stamp::from_epoch);
        let is_record = self.has(Role::Source) || (!has_headers && self.has(Role::Severity));
        let Some(stamp) = is_record.then(stamp).flatten() else { return FieldsContent::Text };
        let level = match self.get(Role::Severity).first().map(u8::to_ascii_uppercase) {
            _ if self.is_json_logging() && !self.has(Role::Verbosity) => Level::Error,
            Some(b'C' | b'A') => Level::Fatal,
            initial => initial.and_then(Level::from_initial).unwrap_or(Level::Info),
        };
        let source = if self.has(Role::Source) { self.get(Role::Source) } else { UNKNOWN_SOURCE };
        FieldsContent::Record {
            level,
            stamp,
            source: &source[memchr::memrchr(b'/', source).map_or(0, |slash| slash + 1)..],
        }
    }

    /// Writes the message as klog's text format would, with the values that rules read.
    pub fn write_message(&self, out: &mut Vec<u8>) {
        let message = self.get(Role::Message).trim_ascii_end();
        out.clear();
        let has_values = self.is_json_logging() && VALUES.iter().any(|(role, _)| self.has(*role));
        if !has_values && !self.has(Role::Error) && !self.has(Role::ServiceName) {
            return out.extend_from_slice(message);
        }
        quote(out, message);
        for (role, key) in VALUES.into_iter().filter(|(role, _)| self.has(*role)) {
            out.extend_from_slice(key.as_bytes());
            quote(out, self.get(role));
        }
        if self.has(Role::ServiceName) {
            let [namespace, name, v4, v6] =
                [Role::ServiceNamespace, Role::ServiceName, Role::Ipv4, Role::Ipv6]
                    .map(|role| self.get(role));
            for part in
                [b" service=\"", namespace, b"/", name, b"\" clusterIPs=map[IPv4:", v4, b" IPv6:", v6, b"]"]
            {
                out.extend_from_slice(part);
            }
        }
    }

    /// The cluster, instance and component that wrote the record. In klog's own JSON, a key such as `pod` says
    /// what the message is about, and is no label.
    pub fn labels(&self) -> [&[u8]; 3] {
        let first = |roles: &[Role]| {
            roles.iter().find(|&&role| self.has(role)).map_or(&[][..], |&role| self.get(role))
        };
        let labels = [
            self.get(Role::Cluster),
            first(&[Role::Pod, Role::AmbiguousPod, Role::Host]),
            first(&[Role::Container, Role::Unit, Role::Tag]),
        ];
        let is_collected = || [Role::Pod, Role::Time, Role::Stream].iter().any(|&role| self.has(role));
        if self.is_json_logging() && !(labels[1].starts_with(b"kube-apiserver") && is_collected()) {
            return [&[]; 3];
        }
        labels
    }

    pub fn is_labelled(&self) -> bool {
        self.labels().iter().any(|label| !label.is_empty())
    }

    pub fn origin(&self) -> Origin {
        let [cluster, instance, component] = self.labels().map(lossy_text);
        Origin { cluster: cluster.into_owned(), ..Origin::new(&instance, &component) }
    }
}

fn quote(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    let mut from = 0;
    for at in memchr::memchr2_iter(b'"', b'\\', text) {
        out.extend_from_slice(&text[from..at]);
        out.push(b'\\');
        from = at;
    }
    out.extend_from_slice(&text[from..]);
    out.push(b'"');
}

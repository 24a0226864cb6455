//! The text that is kept of an event's earliest record, for reports to quote.

use std::cell::RefCell;
use std::sync::Arc;

use super::messages::event::{Event, EventData};
use super::messages::message::{before, file_name};
use crate::evidence::secrets::hide_secrets_in_bytes;
use crate::input::{MessageCache, Record, lossy_text};

/// How many bytes of a record are kept. An error needs more, since its cause is at the end.
const MAX_QUOTE: usize = 400;
const MAX_ERROR_QUOTE: usize = 1_000;

/// One record with its real values, but without secrets.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Example {
    /// The beginning of the record's message.
    pub record: Arc<str>,
    /// The Go file that logged the record.
    pub source: String,
    pub value: String,
    /// The first line of an error.
    pub error: String,
    /// The innermost part of that error, such as `connection refused`.
    pub cause: String,
}

thread_local! {
    /// The logs of a fleet share most of their examples, so each is searched for secrets only once.
    static RECENT: RefCell<MessageCache<Option<Arc<Example>>, 3>> = RefCell::new(MessageCache::new(2048, 1 << 10));
}

impl Example {
    /// `event` and `data` must be what the rules read from `record`.
    pub fn shared(event: Event, record: &Record<'_>, data: &EventData) -> Arc<Self> {
        let create = |slot: &mut Option<_>| *slot = Some(Arc::new(Self::new(event, record, data)));
        RECENT.with_borrow_mut(|cache| cache.get(record.cache_key(), create).clone()).unwrap_or_default()
    }

    fn new(event: Event, record: &Record<'_>, data: &EventData) -> Self {
        // Cutting first could leave part of a password without the `@` that marks it.
        let message = hide_secrets_in_bytes(record.message);
        let quote = |max_length: usize| &message[..message.len().min(max_length)];
        let source = lossy_text(file_name(record.source)).into_owned();
        let value = lossy_text(&data.value).into_owned();
        if !event.quotes_error() {
            return Self { record: lossy_text(quote(MAX_QUOTE)).into(), source, value, ..Self::default() };
        }
        let first_line = |text: &[u8]| lossy_text(before(text, "\n")).into_owned();
        // An audit plugin's error goes on to list the events that it lost.
        let record = lossy_text(before(quote(MAX_ERROR_QUOTE), "Impacted events")).into();
        Self { record, source, value, error: first_line(&data.error), cause: first_line(&data.cause) }
    }
}

//! Rules for fatal errors. In k3s and microk8s, the apiserver shares its process with other components, so a
//! rule must also say which component failed.

use super::event::{Call, Event, EventData};
use super::message::{Message, before, has};
use crate::evidence::secrets::hide_secrets_in_bytes;
use crate::input::Level;
use crate::model::{Problem, ProblemKind};

const MAX_LENGTH: usize = 600;
/// Errors after which a component exits, though they are not logged as fatal. The first letter of
/// `leaderelection` varies in case.
const LAST_ERRORS: [&str; 2] = ["eaderelection lost", "Failed to start ContainerManager"];

fn fatal_error(component: &[u8], error: &[u8], out: &mut EventData) {
    let error = before(before(error, "\n"), " goroutine ");
    let error = &error[..error.len().min(MAX_LENGTH)];
    out.subject(component).detail().extend_from_slice(error);
    out.show(error, error);
}

/// The component in `kubelet exited: …`, `Proxy exited …` or `scheduler panic: …`.
fn exited(error: &[u8]) -> Option<&[u8]> {
    let opening = before(&error[..error.len().min(40)], ":");
    [" exited", " panic"].iter().find(|verb| has(opening, verb)).map(|verb| before(opening, verb))
}

pub(super) fn fatal(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let error = message.error();
    let is_from_k3s = message.is_from_k3s();
    let component = exited(&error).filter(|_| is_from_k3s || message.file() == b"daemon.go");
    let other_component = match component {
        Some(b"apiserver" | b"API Server") => None,
        Some(component) => Some(component.to_ascii_lowercase()),
        None if has(&error, "failed to run Kubelet") => Some(b"kubelet".to_vec()),
        None if is_from_k3s && !has(&error, "apiserver") => Some(b"k3s".to_vec()),
        None => None,
    };
    fatal_error(other_component.as_deref().unwrap_or(Problem::APISERVER.as_bytes()), &error, out);
    Some(if other_component.is_some() {
        Event::OtherComponentFatal
    } else {
        Event::Problem(ProblemKind::Fatal, Call::NONE)
    })
}

/// A headerless `Error:`.
pub(super) fn headerless_error(error: &[u8], out: &mut EventData) -> Option<Event> {
    fatal_error(Problem::APISERVER.as_bytes(), error, out);
    Some(Event::HeaderlessError)
}

/// k3s logs `Shutdown request received` both for a signal and for an error.
pub(super) fn shutdown(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let is_signal = has(message.rest, "signal") || has(message.rest, "context canceled");
    if is_signal { Some(Event::Stopping) } else { fatal(&Message { text: message.rest, ..*message }, out) }
}

/// Reads a record of another component, if that component exits after logging it.
pub(super) fn other_component_died(
    component: &str,
    message: &Message<'_>,
    out: &mut EventData,
) -> Option<Event> {
    let is_last = match message.record.level {
        Level::Fatal => true,
        Level::Error => LAST_ERRORS.iter().any(|words| has(message.text, words)),
        Level::Info | Level::Warning | Level::Headerless => false,
    };
    is_last.then(|| {
        fatal_error(component.as_bytes(), &hide_secrets_in_bytes(&message.in_full()), out);
        Event::OtherComponentFatal
    })
}

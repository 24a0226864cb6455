//! Rules for the messages that report trouble, and for those that look like trouble but are harmless.
//!
//! A rule does not look at the level, because JSON logging marks neither warnings nor fatal errors.

use std::borrow::Cow;
use std::cell::RefCell;

use super::cause::{Hide, innermost, is_harmless, mask};
use super::event::{Call, Event, EventData};
use super::message::{Message, Rule, Rules, after, before, error_value, has, word};
use super::{callee, fatal_errors};
use crate::evidence::secrets::hide_secrets_in_bytes;
use crate::input::{Level, MessageCache, Record, unquote};
use crate::model::{Callee, Failing, Problem, ProblemKind};

static PROBLEMS: Rules = Rules::new(&[
    Rule("Failed calling webhook, failing open ", |message, out| webhook(message, Failing::Open, out)),
    Rule("Failed calling webhook, failing closed ", |message, out| webhook(message, Failing::Closed, out)),
    Rule("rejected by webhook \"", rejection),
    Rule("[core] ", grpc_dial),
    Rule("grpc: addrConn.createTransport", grpc_dial),
    Rule("retrying of unary invoker failed", etcd_call),
    Rule("watch chan error", etcd_call),
    Rule("Failed to test data store connection: ", etcd_test),
    Rule("Failed to test etcd connection: ", etcd_test),
    Rule("cacher (", storage),
    Rule("loading OpenAPI spec for \"", unavailable),
    Rule("Error updating APIService \"", unavailable),
    Rule("failed to download ", unavailable),
    Rule("error resolving ", |message, out| call(Callee::AggregatedApi, message, out)),
    Rule("Unable to authenticate the request", authentication),
    Rule("http: TLS handshake error from", handshake),
    Rule("failed to create connection to unix socket", |message, out| call(Callee::KmsPlugin, message, out)),
    Rule("Failed to make webhook authenticator request", |message, out| {
        call(Callee::TokenWebhook, message, out)
    }),
    Rule("Failed to make webhook authorizer request", |message, out| {
        call(Callee::AuthorizationWebhook, message, out)
    }),
    Rule("oidc authenticator: ", |message, out| call(Callee::OidcIssuer, message, out)),
    Rule("Error in audit plugin 'webhook'", |message, out| call(Callee::AuditWebhook, message, out)),
    Rule("Error in audit plugin 'buffered'", |message, out| call(Callee::AuditWebhook, message, out)),
    Rule("key failed with : ", reloaded_file),
    // These are only warnings, but nothing else says why the PriorityClass hook fails.
    Rule("unable to get PriorityClass ", unknown),
    Rule("unable to create PriorityClass ", unknown),
    Rule("command failed", fatal_errors::fatal),
    Rule("Error creating leases: ", fatal_errors::fatal),
    Rule("PostStartHook \"", fatal_errors::fatal),
    Rule("Shutdown request received: ", fatal_errors::shutdown),
    Rule("signal received: ", |message, _| message.is_from_k3s().then_some(Event::Stopping)),
    Rule("leaderelection lost", |message, out| {
        fatal_errors::other_component_died("a controller", message, out)
    }),
    Rule("Leaderelection lost", |message, out| {
        fatal_errors::other_component_died("kube-scheduler", message, out)
    }),
    Rule("apiserver was unable to write a ", handler),
    Rule("apiserver received an error that is not an metav1.Status", handler),
    Rule("FinishRequest: post-timeout activity", handler_timeout),
    Rule("post-timeout activity", handler_timeout),
    Rule("Post-timeout activity", handler_timeout),
    Rule("timeout or abort while handling", handler_timeout),
    Rule("Timeout or abort while handling", handler_timeout),
    Rule("Waiting for ", waiting),
    Rule("Waiting to ", waiting),
    Rule("Warning: event bookmark expired", waiting),
    Rule("Slow SQL", waiting),
    // This repeats the error of a "failing open" record.
    Rule("failed calling webhook ", harmless),
    // After a quick restart, the apiserver finds its own lease gone.
    Rule("Error removing old endpoints from kubernetes service", harmless),
    Rule("Unable to remove old endpoints from kubernetes service", harmless),
    Rule("Found stale data, removed previous endpoints", harmless),
    // A client closed an exec or port-forward stream.
    Rule("Error on socket receive", harmless),
    Rule("Error proxying data from ", harmless),
    Rule("Error getting keys", harmless),
    // This accompanies a failed download of an aggregated API's spec.
    Rule("no RequestInfo found in the context", harmless),
    // These concern one client's request, which still succeeds.
    Rule("[SHOULD NOT HAPPEN] failed to update managedFields", harmless),
    Rule("invalid resource name ", harmless),
]);

/// The port of an OpenTelemetry collector, which `--tracing-config-file` makes the apiserver dial.
const TRACING_PORT: &[u8] = b":4317";

#[inline]
pub(crate) fn read(record: &Record<'_>, out: &mut EventData) -> Option<Event> {
    match PROBLEMS.find(record.message) {
        None if matches!(record.level, Level::Info | Level::Warning) => None,
        _ => read_cached(record, out),
    }
}

thread_local! {
    static RECENT: RefCell<MessageCache<(Option<Event>, EventData), 3>> = RefCell::new(MessageCache::new(256, 4 << 10));
}

fn read_cached(record: &Record<'_>, out: &mut EventData) -> Option<Event> {
    RECENT.with_borrow_mut(|cache| {
        let (event, data) = cache.get(record.cache_key(), |(event, data)| {
            data.clear();
            *event = read_without_secrets(record, data);
        });
        event.inspect(|_| out.copy(data))
    })
}

/// Reads a problem from the message with its secrets hidden. Hiding them afterwards would not work: a subject
/// or a cause is a piece of the message, and may lack the name that marks a secret. The search is slow, so it
/// is done only once the message is known to be a problem.
fn read_without_secrets(record: &Record<'_>, out: &mut EventData) -> Option<Event> {
    let event = read_message(record, out)?;
    let Cow::Owned(message) = hide_secrets_in_bytes(record.message) else { return Some(event) };
    out.clear();
    read_message(&Record { message: &message, ..*record }, out)
}

fn read_message(record: &Record<'_>, out: &mut EventData) -> Option<Event> {
    match PROBLEMS.find(record.message) {
        Some((rule, rest)) => rule.1(&Message { record, text: record.message, rest }, out),
        None => error(record, out),
    }
}

/// Reads an error whose message does not begin with the words of any rule.
fn error(record: &Record<'_>, out: &mut EventData) -> Option<Event> {
    // From 1.31, many errors are logged as `"Unhandled Error" err="<the old text>"`.
    let unwrapped =
        record.message.starts_with(b"\"Unhandled Error\"").then(|| error_value(record.message)).flatten();
    let text = unwrapped.as_deref().unwrap_or(record.message);
    // A collector kept only the first line, which ends at `err=<`.
    if text.is_empty() {
        return None;
    }
    if let Some((rule, rest)) = PROBLEMS.find(text) {
        return rule.1(&Message { record, text, rest }, out);
    }
    let message = Message { record, text, rest: text };
    match (record.level, text.strip_prefix(b"Error: ")) {
        (Level::Info | Level::Warning | Level::Error, _) => unknown(&message, out),
        (Level::Headerless, Some(error)) => fatal_errors::headerless_error(error, out),
        (Level::Headerless | Level::Fatal, _) => fatal_errors::fatal(&message, out),
    }
}

fn harmless(_: &Message<'_>, _: &mut EventData) -> Option<Event> {
    None
}

/// Adds the error's cause to `out`, whose subject must be set. Returns `None` for a harmless cause.
fn problem(kind: ProblemKind, call: Call, error: &[u8], out: &mut EventData) -> Option<Event> {
    let cause = innermost(error);
    if is_harmless(cause) {
        return None;
    }
    mask(cause, if kind == ProblemKind::Other { Hide::Names } else { Hide::Numbers }, out.detail());
    out.show(error, cause);
    Some(Event::Problem(kind, call))
}

/// Like `problem`, for an error that may wrap a failed call, such as one to a KMS plugin.
fn wrapping_problem(kind: ProblemKind, error: &[u8], out: &mut EventData) -> Option<Event> {
    let callee = callee::named_in(error);
    if callee.is_some() || kind == ProblemKind::Other {
        callee::address(error, &mut out.value);
    }
    problem(kind, Call { callee, ..Call::NONE }, error, out)
}

fn webhook(message: &Message<'_>, failing: Failing, out: &mut EventData) -> Option<Event> {
    out.subject(before(word(message.rest).0, ":"));
    callee::address(message.rest, &mut out.value);
    problem(ProblemKind::Webhook, Call { failing: Some(failing), ..Call::NONE }, message.rest, out)
}

fn rejection(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    out.subject(word(message.rest).0);
    let said = unquote(after(message.rest, "Message:\"").unwrap_or_default()).0;
    let reason = before(after(&said, "denied the request: ").unwrap_or(&said).trim_ascii(), "\n");
    mask(reason, Hide::Numbers, out.detail());
    out.show(reason, reason);
    Some(Event::Rejection)
}

fn grpc_dial(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    if is_harmless(message.rest) {
        return None;
    }
    let peer = after(message.text, "createTransport failed to connect to {")?;
    let error = after(peer, ". Err")?;
    let (address, _) = word(after(before(peer, ". Err"), ": \"").unwrap_or(peer));
    // Any other socket belongs to a container runtime or a plugin, and its client logs a clearer error.
    if has(address, ".sock") && !has(address, "kine") {
        return None;
    }
    out.value.extend_from_slice(address);
    if address.ends_with(TRACING_PORT) {
        let call = Call::to(Callee::TracingCollector);
        return problem(ProblemKind::Other, call, error, out.subject(b"tracing collector"));
    }
    problem(ProblemKind::Etcd, Call::NONE, error, out.subject(b"etcd"))
}

fn etcd_call(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    if is_harmless(message.text) {
        return None;
    }
    wrapping_problem(ProblemKind::Etcd, &message.error(), out.subject(b"etcd"))
}

/// k3s tests its connection to etcd. The error may end in a list of members.
fn etcd_test(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    problem(ProblemKind::Etcd, Call::NONE, before(message.rest, ". Found"), out.subject(b"etcd"))
}

fn storage(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let error = after(message.rest, "): unexpected ListAndWatch error: ")?;
    // When etcd fails, the cache of every resource fails with it.
    if has(error, "etcdserver: ") {
        return wrapping_problem(ProblemKind::Etcd, error, out.subject(b"etcd"));
    }
    wrapping_problem(ProblemKind::Storage, error, out.subject(before(word(message.rest).0, ")")))
}

/// Sets the subject to the group-version of an APIService, whose name is `version.group`.
pub(crate) fn api_service(name: &[u8], out: &mut EventData) -> Option<()> {
    let (name, _) = word(name);
    let group = after(name, ".").filter(|_| matches!(name, [b'v', b'0'..=b'9', ..]))?;
    out.subject(group).subject(b"/").subject(before(name, "."));
    Some(())
}

fn unavailable(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    api_service(before(message.rest, ":"), out)?;
    problem(ProblemKind::Apiservice, Call::NONE, message.rest, out)
}

fn authentication(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    // The kubelet has a similar message.
    if !message.is_from("authentication.go") {
        return None;
    }
    // Each authenticator adds its error to a list. A leading `invalid bearer token` only means that the first
    // one does not know the token.
    let errors = message.error();
    let errors = errors.strip_prefix(b"[").map_or(&*errors, |list| list.strip_suffix(b"]").unwrap_or(list));
    let error = errors.strip_prefix(b"invalid bearer token, ").unwrap_or(errors);
    let callee = if has(error, "oidc: authenticator not initialized") || has(error, "fetching keys") {
        Some(Callee::OidcIssuer)
    } else {
        has(error, "Post ").then_some(Callee::TokenWebhook)
    };
    callee::address(error, &mut out.value);
    // The JWT library writes `validation failed, <reason>`.
    let error = after(error, "validation failed, ").unwrap_or(error);
    let error = if callee.is_some() { error } else { before(error, ", ") };
    problem(
        ProblemKind::Auth,
        Call { callee, ..Call::NONE },
        error,
        out.subject(Problem::CREDENTIALS.as_bytes()),
    )
}

/// Probes open connections and drop them, so only a refused certificate counts.
fn handshake(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    if !has(message.rest, "certificate") {
        return None;
    }
    let client = before(message.rest.trim_ascii_start(), ": ");
    out.value.extend_from_slice(&client[..memchr::memrchr(b':', client).unwrap_or(0)]);
    problem(ProblemKind::Auth, Call::NONE, message.rest, out.subject(b"TLS handshake"))
}

/// Reads an error that the apiserver met while it answered a request.
fn handler(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let timed_out = has(message.rest, "Handler timeout") || has(message.rest, "deadline");
    if timed_out && callee::named_in(message.rest).is_none() {
        return handler_timeout(message, out);
    }
    if has(message.rest, "context canceled") || has(message.rest, "client disconnected") {
        return Some(Event::ClientHungUp);
    }
    // Before 1.28 the error is only dumped, as `errorString{s:"…"}`.
    if is_harmless(message.rest.strip_suffix(b"}").unwrap_or(message.rest)) {
        return None;
    }
    // Only the datastore and a KMS plugin are called by gRPC.
    let is_datastores = has(message.rest, "rpc error: code = ") && callee::named_in(message.rest).is_none();
    let event = if is_datastores { call(Callee::Datastore, message, out) } else { unknown(message, out) };
    // Go's dump of the error comes before its text, and says the same.
    if let Some(text) = after(&out.error, "}: ") {
        out.error = [b"a request failed: ", text].concat();
    }
    event
}

/// A certificate could not be reloaded. The message calls it only `key`, which is its name in a work queue.
fn reloaded_file(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let event = unknown(message, out);
    out.error =
        [b"a certificate or its key could not be loaded again: ", before(message.rest, "\n")].concat();
    event
}

/// A record that mentions a deadline is surely a timeout, and gets a subject. The other records are also logged
/// when a client hangs up.
fn handler_timeout(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    if has(message.rest, "deadline") {
        out.subject(b"deadline");
    }
    Some(Event::HandlerTimeout)
}

fn waiting(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    match message.record.level {
        Level::Error => unknown(message, out),
        Level::Fatal => fatal_errors::fatal(message, out),
        // Each controller logs this once, as it starts.
        _ if message.rest.starts_with(b"caches to sync") => None,
        _ => {
            mask(before(before(&message.head(), " ("), ": "), Hide::Names, &mut out.key);
            // kine's record continues with the SQL statement and its values, which are left out.
            let error = message.in_full();
            let error = if error.starts_with(b"Slow SQL") { &error[..8] } else { &error[..] };
            out.show(error, innermost(error));
            Some(Event::Waiting)
        }
    }
}

/// A failed call to `callee`. Its subject is that of an unknown error, since baselines list it by that.
fn call(callee: Callee, message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    unknown(message, out).map(|event| match event {
        Event::Problem(ProblemKind::Other, _) => Event::Problem(ProblemKind::Other, Call::to(callee)),
        event => event,
    })
}

/// Reads an error that no rule knows. Its subject is the beginning of the message, with names masked.
fn unknown(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let (first, rest) = word(message.text);
    if rest.starts_with(b" failed with: ") && api_service(first, out).is_some() {
        return problem(ProblemKind::Apiservice, Call::NONE, rest, out);
    }
    let error = message.in_full();
    if has(&error, "etcdserver: ") {
        return etcd_call(message, out);
    }
    let head = message.head();
    mask(before(before(&head, "\n"), ": "), Hide::Names, &mut out.key);
    // A subject of only `*` would put unrelated errors together, so the cause is added.
    if !out.key.iter().any(u8::is_ascii_alphabetic) {
        mask(innermost(&error), Hide::Names, &mut out.subject(b": ").key);
    }
    wrapping_problem(ProblemKind::Other, &error, out)
}

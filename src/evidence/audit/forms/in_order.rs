//! The apiserver writes an event's keys in one order, so most events are read without parsing all of them.
//! Bodies are only located: few are of a resource that is looked at.

use std::cell::Cell;
use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::{Finder, FinderRev};
use memchr::{memchr, memchr2};

use crate::evidence::audit::request::{Request, RequestTarget};
use crate::input::AUDIT_EVENT;

/// A string cannot hold any of these, since its quotes are escaped.
struct Markers {
    agent: Finder<'static>,
    impersonated: Finder<'static>,
    answer: Finder<'static>,
    received: FinderRev<'static>,
    /// Finds the beginning of a second event, which means that a line end was lost.
    another: Finder<'static>,
}

const AGENT: &str = ",\"userAgent\":\"";
const SENT: &str = ",\"requestObject\":";
const ANSWER: &str = ",\"responseObject\":";
const RECEIVED: &str = ",\"requestReceivedTimestamp\":\"";

/// The length of a time, which is in UTC and has six decimals.
const TIME: usize = 27;

static MARKERS: LazyLock<Markers> = LazyLock::new(|| Markers {
    agent: Finder::new(AGENT),
    impersonated: Finder::new(",\"impersonatedUser\":"),
    answer: Finder::new(ANSWER),
    received: FinderRev::new(RECEIVED),
    another: Finder::new("\"auditID\":"),
});

/// What is left of an event's text.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    #[inline(always)]
    fn skip(&mut self, words: &str) -> Option<()> {
        self.0 = self.0.strip_prefix(words)?;
        Some(())
    }

    #[inline(always)]
    fn take(&mut self, length: usize) -> Option<&'a str> {
        let taken;
        (taken, self.0) = self.0.split_at_checked(length)?;
        Some(taken)
    }

    #[inline(always)]
    fn one_of(&mut self, words: [&'static str; 3]) -> Option<&'static str> {
        words.into_iter().find(|word| self.skip(word).is_some())
    }

    /// The string that these words open, if it has no escape.
    #[inline(always)]
    fn string(&mut self, opening: &str) -> Option<&'a str> {
        let text = self.0.strip_prefix(opening)?;
        let (own, rest) = text.split_at(memchr2(b'"', b'\\', text.as_bytes())?);
        self.0 = rest.strip_prefix('"')?;
        Some(own)
    }

    /// A member of an object that may be left out, and the comma after it.
    #[inline(always)]
    fn member(&mut self, opening: &str) -> &'a str {
        self.string(opening).inspect(|_| _ = self.skip(",")).unwrap_or_default()
    }

    fn target(&mut self) -> Option<RequestTarget<'a>> {
        if self.skip(",\"objectRef\":{").is_none() {
            return Some(RequestTarget::default());
        }
        let resource = self.member("\"resource\":\"");
        let namespace = self.member("\"namespace\":\"");
        let name = self.member("\"name\":\"");
        self.member("\"uid\":\"");
        let group = self.member("\"apiGroup\":\"");
        if self.skip("\"apiVersion\":\"v1\"}").is_some() {
            return Some(RequestTarget { group, resource, subresource: "", namespace, name });
        }
        self.member("\"apiVersion\":\"");
        self.member("\"resourceVersion\":\"");
        let subresource = self.member("\"subresource\":\"");
        self.skip("}").map(|()| RequestTarget { group, resource, subresource, namespace, name })
    }

    /// A status that says more than its code is left where it is.
    fn code(&mut self) -> Option<u16> {
        if self.skip(",\"responseStatus\":{\"metadata\":{},\"code\":").is_none() {
            return Some(0);
        }
        let code = self.take(3)?.parse().ok()?;
        self.skip("}").map(|()| code)
    }

    /// The request's body and the response's. The response is found by its key. A body may have that key too,
    /// so this gives up unless the key occurs once where responses are logged, and not at all elsewhere.
    fn bodies(&mut self, logs_answers: bool) -> Option<[Option<&'a str>; 2]> {
        if self.0.starts_with(RECEIVED) {
            return Some([None; 2]);
        }
        let both = self.take(MARKERS.received.rfind(self.0)?).filter(|both| is_of_one_event(both))?;
        let mut answers = MARKERS.answer.find_iter(both.as_bytes());
        let (sent, returned) = match (answers.next(), answers.next()) {
            (None, _) => (both, None),
            (Some(at), None) if logs_answers => (&both[..at], Some(&both[at + ANSWER.len()..])),
            _ => return None,
        };
        Some([if sent.is_empty() { None } else { Some(sent.strip_prefix(SENT)?) }, returned])
    }
}

#[inline]
fn is_of_one_event(text: &str) -> bool {
    text.len() < MARKERS.another.needle().len() || MARKERS.another.find(text.as_bytes()).is_none()
}

/// Many events share a second, which is parsed once.
fn instant(text: &str) -> Option<Timestamp> {
    thread_local!(static LAST: Cell<([u8; 20], Option<i64>)> = const { Cell::new(([0; 20], None)) });
    let (whole, [decimals @ .., b'Z']) = text.as_bytes().split_first_chunk()? else { return None };
    if LAST.get().0 != *whole {
        LAST.set((*whole, Some(text.parse().map(Timestamp::as_second).ok()?)));
    }
    let micros = decimals
        .iter()
        .try_fold(0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + i32::from(digit - b'0')))?;
    Timestamp::new(LAST.get().1?, micros * 1000).ok()
}

/// `None` for a refusal, and for an event that is laid out in any other way.
pub(super) fn read(text: &str) -> Option<Request<'_>> {
    let mut rest = Rest(text.strip_prefix(AUDIT_EVENT)?);
    rest.skip("v1\",\"level\":\"")?;
    let level = rest.one_of(["Metadata", "RequestResponse", "Request"])?;
    rest.string("\",\"auditID\":\"")?;
    rest.skip(",\"stage\":\"")?;
    let stage = rest.one_of(["ResponseComplete", "RequestReceived", "ResponseStarted"])?;
    rest.skip("\",\"requestURI\":\"")?;
    let uri = rest.take(memchr(b'"', rest.0.as_bytes())?)?;
    let verb = rest.string("\",\"verb\":\"")?;
    let user = rest.string(",\"user\":{\"username\":\"")?;
    let identity = rest.take(MARKERS.agent.find(rest.0.as_bytes())?)?;
    let agent = rest.string(AGENT)?;
    let (target, code) = (rest.target()?, rest.code()?);
    let [sent, returned] = rest.bodies(level == "RequestResponse")?;
    rest.skip(RECEIVED)?;
    rest.take(TIME)?;
    rest.skip("\",\"stageTimestamp\":\"")?;
    let time = instant(rest.take(TIME)?)?;

    let is_plain = rest.0.trim_ascii_end().ends_with('}')
        && is_of_one_event(rest.0)
        && is_of_one_event(identity)
        && MARKERS.impersonated.find(identity.as_bytes()).is_none();
    let is_complete = stage == "ResponseComplete";
    let mut request =
        Request { is_complete, user, agent, verb, target, code, sent, returned, ..Request::default() };
    request.time = Some(time);
    request.uri = Some(uri);
    is_plain.then_some(request)
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVENT: &str = concat!(
        r#"{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"RequestResponse","auditID":"1","#,
        r#""stage":"ResponseComplete","requestURI":"/a?b=c\u0026dryRun=All","verb":"patch","#,
        r#""user":{"username":"ann","groups":["a"]},"userAgent":"k/v1","#,
        r#""objectRef":{"resource":"jobs","namespace":"n","name":"j","apiGroup":"batch","apiVersion":"v1"},"#,
        r#""responseStatus":{"metadata":{},"code":200},"requestObject":{"a":1},"responseObject":{"b":2},"#,
        r#""requestReceivedTimestamp":"2025-06-01T10:00:00.000000Z","#,
        r#""stageTimestamp":"2025-06-01T10:00:01.250000Z"}"#
    );

    #[test]
    fn an_event_gives_who_asked_for_what_and_when() {
        let request = read(EVENT).unwrap();
        assert_eq!((request.user, request.agent, request.verb), ("ann", "k/v1", "patch"));
        assert_eq!(request.target, RequestTarget::from_path("batch", "namespaces/n/jobs/j"));
        assert_eq!(request.time, "2025-06-01T10:00:01.25Z".parse().ok());
        assert_eq!((request.sent, request.returned), (Some(r#"{"a":1}"#), Some(r#"{"b":2}"#)));
        assert!(request.is_dry_run());
    }

    #[test]
    fn anything_else_is_left_to_the_parser() {
        for (from, to) in [
            ("\"code\":200", "\"message\":\"no\",\"code\":403"),
            ("ann", "a\\u006en"),
            ("\"name\":\"j\"", "\"name\":\"\\u006a\""),
            (",\"userAgent", ",\"impersonatedUser\":{\"username\":\"bob\"},\"userAgent"),
            ("{\"a\":1}", "{\"a\":1,\"responseObject\":{}}"),
            ("RequestResponse", "Request"),
            ("{\"b\":2}", &format!("{{\"b{}", EVENT.replace(ANSWER, ",\"c\":"))),
            ("0Z\"}", "0Z\""),
            ("0Z\"}", &format!("0Z\"}}{EVENT}")),
        ] {
            assert!(read(&EVENT.replace(from, to)).is_none(), "{to}");
        }
    }
}

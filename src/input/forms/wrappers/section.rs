//! Recognises the headings between several logs in one file, such as minikube's `==> kube-apiserver [id] <==`.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::input::origin::Origin;
use crate::input::utf8::lossy_text;

static MARKS: LazyLock<[Finder<'static>; 2]> = LazyLock::new(|| ["==", " logs "].map(Finder::new));
/// Options of `kubectl logs` whose value is the next word.
const WITH_VALUE: [&str; 8] =
    ["-n", "--namespace", "-c", "--container", "--context", "--kubeconfig", "--tail", "--since"];

/// Whose log follows this line, if it is a heading. An empty origin ends a section.
pub(crate) fn heading(line: &[u8]) -> Option<Origin> {
    if line.len() > 1024 || !MARKS.iter().any(|mark| mark.find(line).is_some()) {
        return None;
    }
    let line = lossy_text(line);
    let between = |open: &str, close: &str| Some(line.split_once(open)?.1.split_once(close)?.0.trim());
    if let Some(title) = between("==> ", " <==") {
        // minikube adds the container's id, which differs after a restart.
        let name = title.split(" [").next().unwrap_or(title);
        return Some(Origin::new("", name));
    }
    if let Some((container, pod)) =
        between("==== START logs for container ", " ====").and_then(|title| title.split_once(" of pod "))
    {
        return Some(Origin::new(last_segment(pod), container));
    }
    if line.contains("==== END logs for ") {
        return Some(Origin::default());
    }
    pasted_command(&line)
}

fn pasted_command(line: &str) -> Option<Origin> {
    let (command, arguments) = line.split_once(" logs ")?;
    if !command.contains("kubectl") {
        return None;
    }
    let mut words = arguments.split_whitespace();
    while let Some(word) = words.next() {
        if WITH_VALUE.contains(&word) {
            words.next();
        } else if !word.starts_with('-') {
            let pod = last_segment(word);
            return Some(Origin::new(pod, pod));
        }
    }
    None
}

fn last_segment(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_name_what_follows() {
        let pod = "kube-apiserver-a";
        for (line, expected) in [
            ("* ==> kube-apiserver [017903f6dde7] <==", Some(Origin::new("", "kube-apiserver"))),
            (
                "==== START logs for container etcd of pod kube-system/etcd-a ====",
                Some(Origin::new("etcd-a", "etcd")),
            ),
            ("$ kubectl logs -n kube-system -f pod/kube-apiserver-a", Some(Origin::new(pod, pod))),
            ("the logs are == here", None),
        ] {
            assert_eq!(heading(line.as_bytes()), expected, "{line}");
        }
    }
}

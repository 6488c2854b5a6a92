//! Finding the error in what a program wrote to stderr. Python ends with it, but Node, Java, Ruby
//! and Go put it above a stack trace that may be long.

const ERROR_WORDS: [&str; 4] = ["error", "exception", "panic", "fatal"];

/// Whether a line announces an error. Frames and quoted source are indented, and do not count.
pub fn is_error_line(line: &str) -> bool {
    // Go does not indent its frames, which are calls such as `panic({0x4a, 0xc0})`.
    let is_call =
        line.split(' ').next().is_some_and(|word| word.contains('(') && !word.contains(':'));
    let line = line.to_ascii_lowercase();
    !line.starts_with([' ', '\t']) && !is_call && ERROR_WORDS.iter().any(|word| line.contains(word))
}

/// Whether a line is a frame of a trace that lists the innermost call first.
pub fn is_frame(line: &str) -> bool {
    let indented = line.trim_start();
    indented.len() < line.len() && (indented.starts_with("at ") || indented.starts_with("from "))
}

/// The offset at which the last line that announces an error starts.
pub fn last_error_start(output: &[u8]) -> Option<usize> {
    let mut start = output.len();
    for line in output.split_inclusive(|&byte| byte == b'\n').rev() {
        start -= line.len();
        if is_error_line(&String::from_utf8_lossy(line)) {
            return Some(start);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_is_found_above_its_frames() {
        let traces = [
            ("a.js:1\nthrow x\n\n", "TypeError: no\n    at onError (a.js:1)\n\nNode.js v20\n"),
            ("Exception in thread \"main\" A\n", "Caused by: IOException\n\tat Error.run(E.java)"),
            ("", "panic: no\n\ngoroutine 1 [running]:\npanic({0x4a, 0xc0})\n\t/go/panic.go:7\n"),
            ("Traceback:\n  raise KeyError(1)\n", "KeyError: 1\n"),
        ];
        for (before, error) in traces {
            assert_eq!(last_error_start([before, error].concat().as_bytes()), Some(before.len()));
        }
        assert_eq!(last_error_start(b"depth 1\ndepth 2\n"), None);
    }
}

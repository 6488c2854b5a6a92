//! Finds the line that a script wants and the line in which it answers.

use crate::discovery::{self, Channel, Finding, Heard};
use crate::game::{Position, Rules};
use crate::protocol::dialect::{Dialect, Question};
use crate::secrets::Redactor;
use crate::spec::{Address, BotSpec, Transport};
use crate::transport::Tracer;
use crate::transport::process::Process;
use async_trait::async_trait;
use std::time::{Duration, Instant};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

const MAX_OUTPUT_BYTES: u64 = 8 * 1024;
const MAX_TIME_PER_QUESTION: Duration = Duration::from_secs(2);
/// A bot that has said nothing to this many lines in a row is not going to.
const MAX_SILENCES: u32 = 3;

/// `None` for a bot that the referee can neither run nor dial as it is.
pub async fn find_format(spec: &BotSpec, rules: Rules, limit: Duration) -> Option<Finding> {
    let Address::Stream(_, transport @ (Transport::Exec(_) | Transport::Dial(_))) = &spec.address
    else {
        return None;
    };
    let tracer = Tracer::new(&spec.name, false, Redactor::new([&*spec.secrets]).into());
    let limit = limit.min(MAX_TIME_PER_QUESTION);
    let mut script = Script { transport, tracer, limit, started: Instant::now(), silences: 0 };
    Some(discovery::on_a_stream(&mut script, rules).await)
}

/// Each question goes to a new process or connection, whose input then ends.
struct Script<'a> {
    transport: &'a Transport,
    tracer: Tracer,
    limit: Duration,
    started: Instant,
    silences: u32,
}

#[async_trait(?Send)]
impl Channel for Script<'_> {
    async fn ask(&mut self, dialect: &Dialect, position: &Position) -> Option<Heard> {
        if self.started.elapsed() > discovery::MAX_TIME || self.silences == MAX_SILENCES {
            return None;
        }
        let line = Question::new(position, 0, 0).text(&dialect.body.as_ref()?.0, dialect) + "\n";
        let mut output = Vec::new();
        let has_ended = match self.transport {
            Transport::Exec(program) => {
                let (process, stdin, stdout) = Process::piped(program, &self.tracer).ok()?;
                let has_ended =
                    timeout(self.limit, exchange(stdin, stdout, &line, &mut output)).await;
                process.end().await;
                has_ended.is_ok()
            }
            Transport::Dial(endpoint) => {
                let dialling = TcpStream::connect((endpoint.host.as_str(), endpoint.port?));
                let (from, to) = timeout(self.limit, dialling).await.ok()?.ok()?.into_split();
                timeout(self.limit, exchange(to, from, &line, &mut output)).await.is_ok()
            }
            _ => return None,
        };
        self.silences = if has_ended || !output.is_empty() { 0 } else { self.silences + 1 };
        Some(Heard { status: 200, text: self.tracer.hide(&String::from_utf8_lossy(&output)) })
    }
}

/// Whatever was printed is kept, however the exchange ends.
async fn exchange(
    mut to: impl AsyncWrite + Unpin,
    from: impl AsyncRead + Unpin,
    line: &str,
    output: &mut Vec<u8>,
) {
    let _ = to.write_all(line.as_bytes()).await;
    drop(to);
    let _ = from.take(MAX_OUTPUT_BYTES).read_to_end(output).await;
}

//! Pipes to a child. They have names, since only such a pipe can be used without waiting.

use super::{check, own, wide};
use futures_util::FutureExt;
use std::cell::UnsafeCell;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, IntoRawHandle, OwnedHandle};
use std::pin::Pin;
use std::ptr::{null, null_mut};
use std::task::{Context, Poll};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::windows::named_pipe::NamedPipeServer;
use windows_sys::Win32::Foundation::{
    ERROR_IO_INCOMPLETE, ERROR_IO_PENDING, GENERIC_READ, GENERIC_WRITE,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, FILE_READ_ATTRIBUTES,
    FILE_WRITE_ATTRIBUTES, PIPE_ACCESS_INBOUND, PIPE_ACCESS_OUTBOUND, WriteFile,
};
use windows_sys::Win32::System::IO::{GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};

/// As much as a pipe holds on Linux.
const CAPACITY: usize = 64 * 1024;
const PAUSE: Duration = Duration::from_millis(1);

/// Our end and the child's, which is an ordinary file to it. No third can be opened.
fn pipe(direction: u32, capacity: usize, childs_access: u32) -> io::Result<(OwnedHandle, File)> {
    let unique = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
    let name = format!(r"\\.\pipe\referee-{unique:x}");
    let mode = direction | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
    let (kind, size) = (PIPE_REJECT_REMOTE_CLIENTS, capacity as u32);
    // SAFETY: the name ends in a zero, and the handle is new.
    let ours = unsafe {
        own(CreateNamedPipeW(wide(&name).as_ptr(), mode, kind, 1, size, size, 0, null()))
    };
    Ok((ours?, File::options().access_mode(childs_access).open(name)?))
}

#[derive(Debug)]
pub struct PipeReader {
    pipe: NamedPipeServer,
    carries_replies: bool,
}

impl PipeReader {
    pub(super) fn new(carries_replies: bool) -> io::Result<(PipeReader, File)> {
        let (ours, theirs) =
            pipe(PIPE_ACCESS_INBOUND, CAPACITY, GENERIC_WRITE | FILE_READ_ATTRIBUTES)?;
        // SAFETY: it is a pipe for overlapped use, which nothing else holds.
        let pipe = unsafe { NamedPipeServer::from_raw_handle(ours.into_raw_handle()) }?;
        Ok((PipeReader { pipe, carries_replies }, theirs))
    }
}

impl AsyncRead for PipeReader {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.pipe).poll_read(context, buffer)
    }
}

/// Reads into the spare room of `buffer`.
pub async fn read_pipe(reader: &PipeReader, buffer: &mut Vec<u8>) -> io::Result<usize> {
    loop {
        match reader.pipe.try_read_buf(buffer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => reader.pipe.readable().await?,
            read => return read,
        }
        if reader.carries_replies {
            // What was printed on stderr before a reply takes the runtime a further turn to fetch.
            tokio::task::yield_now().await;
        }
    }
}

/// Reads what the runtime has fetched from the pipe, as far as `buffer` has room.
pub fn read_pipe_now(reader: &PipeReader, buffer: &mut Vec<u8>) {
    let _ = reader.pipe.try_read_buf(buffer);
}

/// A pipe with no room of its own, so that a write ends when the child has read it. Nothing else
/// tells that: looking into the child's end would wait for as long as the child is reading.
#[derive(Debug)]
pub struct PipeWriter(Option<Writes>);

#[derive(Debug)]
struct Writes {
    pipe: OwnedHandle,
    /// Oldest first. One that has failed stays.
    unread: VecDeque<Write>,
}

/// Windows uses both parts until the write has ended.
#[derive(Debug)]
struct Write {
    status: Box<UnsafeCell<OVERLAPPED>>,
    bytes: Vec<u8>,
}

// SAFETY: the one handle in its status is null.
unsafe impl Send for Write {}

impl Write {
    /// `None` while it is under way.
    fn outcome(&self, pipe: &OwnedHandle) -> Option<io::Result<()>> {
        // SAFETY: the write was begun on this pipe, and the call does not wait.
        match check(unsafe {
            GetOverlappedResult(pipe.as_raw_handle(), self.status.get(), &mut 0, 0)
        }) {
            Err(error) if error.raw_os_error() == Some(ERROR_IO_INCOMPLETE as i32) => None,
            outcome => Some(outcome),
        }
    }
}

impl Writes {
    /// Forgets the writes that have been read, and returns how many more bytes may wait.
    fn room(&mut self) -> io::Result<usize> {
        while let Some(outcome) = self.unread.front().and_then(|it| it.outcome(&self.pipe)) {
            outcome?;
            self.unread.pop_front();
        }
        Ok(CAPACITY - self.unread.iter().map(|write| write.bytes.len()).sum::<usize>())
    }

    fn begin(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = Write { status: Box::default(), bytes: bytes.into() };
        let (pipe, length) = (self.pipe.as_raw_handle(), bytes.len() as u32);
        // SAFETY: `write` is kept until it has ended, and moving it moves neither part.
        let begun = unsafe {
            WriteFile(pipe, write.bytes.as_ptr(), length, null_mut(), write.status.get())
        };
        match check(begun) {
            Err(error) if error.raw_os_error() != Some(ERROR_IO_PENDING as i32) => {
                return Err(error);
            }
            _ => self.unread.push_back(write),
        }
        Ok(bytes.len())
    }

    fn is_busy(&self) -> bool {
        self.unread.iter().any(|write| write.outcome(&self.pipe).is_none())
    }
}

impl PipeWriter {
    pub(super) fn new() -> io::Result<(PipeWriter, File)> {
        let (pipe, theirs) = pipe(PIPE_ACCESS_OUTBOUND, 0, GENERIC_READ | FILE_WRITE_ATTRIBUTES)?;
        Ok((PipeWriter(Some(Writes { pipe, unread: VecDeque::new() })), theirs))
    }
}

impl AsyncWrite for PipeWriter {
    /// Waits only for a child that has left much unread.
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let writes = self.0.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        let room = writes.room()?;
        if room > 0 {
            return Poll::Ready(writes.begin(&bytes[..bytes.len().min(room)]));
        }
        let waker = context.waker().clone();
        tokio::spawn(tokio::time::sleep(PAUSE).map(|()| waker.wake()));
        Poll::Pending
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

impl Drop for PipeWriter {
    /// Closing the pipe would take back a farewell, so it stays open until the child reads or ends.
    fn drop(&mut self) {
        if let Some(writes) = self.0.take().filter(Writes::is_busy) {
            // If no thread can be started, they must still outlive their use.
            let writes = std::mem::ManuallyDrop::new(writes);
            let _ = std::thread::Builder::new().spawn(move || {
                let writes = std::mem::ManuallyDrop::into_inner(writes);
                while writes.is_busy() {
                    std::thread::sleep(PAUSE);
                }
            });
        }
    }
}

/// Whether the child has yet to read what it was sent.
pub fn has_unread(writer: &PipeWriter) -> bool {
    let is_unread = |writes: &Writes| {
        writes.unread.back().is_some_and(|it| !matches!(it.outcome(&writes.pipe), Some(Ok(()))))
    };
    writer.0.as_ref().is_some_and(is_unread)
}

//! Pipes to a child.

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::io::{self, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::pin::Pin;
use std::sync::LazyLock;
use std::task::{Context, Poll};
use tokio::io::AsyncWrite;
use tokio::net::unix::pipe;

pub use pipe::Receiver as PipeReader;

/// Reads into the spare room of `buffer`. A short read is taken to have emptied the pipe, as it is
/// for a socket, which saves a system call on every move.
pub async fn read_pipe(pipe: &PipeReader, buffer: &mut Vec<u8>) -> io::Result<usize> {
    let room = buffer.capacity() - buffer.len();
    loop {
        std::future::poll_fn(|context| pipe.poll_read_ready(context)).await?;
        let mut length = None;
        let tried = pipe.try_io(|| {
            length = Some(rustix::io::read(pipe, spare_capacity(buffer))?);
            if length < Some(room) { Err(ErrorKind::WouldBlock.into()) } else { Ok(()) }
        });
        match (length, tried) {
            (Some(length), _) => return Ok(length),
            (None, Err(error)) if error.kind() != ErrorKind::WouldBlock => return Err(error),
            _ => {}
        }
    }
}

/// Reads what the pipe holds at this moment, as far as `buffer` has room.
pub fn read_pipe_now(pipe: &PipeReader, buffer: &mut Vec<u8>) {
    // An empty pipe is an error to a read that may not wait.
    let _ = rustix::io::read(pipe, spare_capacity(buffer));
}

#[derive(Debug)]
pub struct PipeWriter {
    pipe: pipe::Sender,
    /// A copy, where only that end tells whether the pipe is empty, as on macOS.
    childs_end: Option<io::PipeReader>,
}

impl PipeWriter {
    pub(super) fn to_terminal(ours: OwnedFd) -> io::Result<PipeWriter> {
        Ok(PipeWriter { pipe: pipe::Sender::from_owned_fd_unchecked(ours)?, childs_end: None })
    }

    pub(super) fn new(ours: io::PipeWriter, theirs: &io::PipeReader) -> io::Result<PipeWriter> {
        static OUR_END_TELLS: LazyLock<bool> = LazyLock::new(|| {
            io::pipe().is_ok_and(|(_reader, mut writer)| {
                writer.write_all(b"?").is_ok() && rustix::io::ioctl_fionread(writer) == Ok(1)
            })
        });
        let childs_end = (!*OUR_END_TELLS).then(|| theirs.try_clone()).transpose()?;
        Ok(PipeWriter { pipe: pipe::Sender::from_owned_fd(ours.into())?, childs_end })
    }
}

impl AsyncWrite for PipeWriter {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.pipe).poll_write(context, bytes)
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

/// Whether the child has yet to read what it was sent.
pub fn has_unread(writer: &PipeWriter) -> bool {
    match &writer.childs_end {
        Some(end) => {
            poll(&mut [PollFd::new(end, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
        }
        None => rustix::io::ioctl_fionread(&writer.pipe).is_ok_and(|bytes| bytes > 0),
    }
}

//! Ending a connection that other threads are waiting on.

use std::net::{Shutdown, TcpStream};

/// Ends the connection, and wakes any thread that is reading or writing `socket`, even if the peer has frozen.
pub fn hang_up(socket: &TcpStream) {
    let _ = socket.shutdown(Shutdown::Both);
    #[cfg(windows)]
    cancel_waits(socket);
}

/// On Windows a shutdown refuses later calls, but leaves those that are waiting until the peer answers.
#[cfg(windows)]
#[allow(unsafe_code)]
fn cancel_waits(socket: &TcpStream) {
    use std::{
        ffi::c_void,
        os::windows::io::{AsRawSocket, RawHandle},
    };

    // Declared here, so that a game with no device links no crate for it.
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn CancelIoEx(handle: RawHandle, overlapped: *const c_void) -> i32;
    }
    // SAFETY: the socket is open while it is borrowed, and null stands for all of its calls.
    unsafe { CancelIoEx(socket.as_raw_socket() as RawHandle, std::ptr::null()) };
}

#[cfg(test)]
mod tests {
    use std::{
        io::{Read, Write},
        net::{Ipv4Addr, TcpListener},
        thread,
        time::{Duration, Instant},
    };

    use super::*;

    #[test]
    fn a_reader_and_a_writer_wake_though_the_peer_is_frozen() {
        let patience = Duration::from_secs(20);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let socket = &TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let _frozen = listener.accept().unwrap();
        socket.set_read_timeout(Some(patience)).unwrap();
        socket.set_write_timeout(Some(patience)).unwrap();
        let began = Instant::now();
        thread::scope(|scope| {
            scope.spawn(|| assert!(!matches!({ socket }.read(&mut [0]), Ok(1))));
            scope.spawn(|| while { socket }.write_all(&[0; 1 << 16]).is_ok() {});
            thread::sleep(Duration::from_millis(500));
            hang_up(socket);
        });
        assert!(began.elapsed() < patience / 2, "they waited {:?}", began.elapsed());
    }
}

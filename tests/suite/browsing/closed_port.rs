//! A loopback address that refuses connections.

use std::net::{TcpListener, TcpStream};

/// It is the outgoing end of a connection, so no other test's server can be given the port meanwhile.
pub struct ClosedPort {
    pub address: String,
    _connection: (TcpListener, TcpStream),
}

impl ClosedPort {
    pub fn reserve() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        Self { address: stream.local_addr().unwrap().to_string(), _connection: (listener, stream) }
    }
}

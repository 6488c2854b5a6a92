//! TLS for the tests' servers.

use super::{Folder, Server};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection};
use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// For `localhost`, with the PEM of what vouches for it.
pub fn tls_config(is_self_signed: bool, is_expired: bool) -> (Arc<ServerConfig>, String) {
    let (root_key, leaf_key) =
        (rcgen::KeyPair::generate().unwrap(), rcgen::KeyPair::generate().unwrap());
    let mut leaf = rcgen::CertificateParams::new(["localhost".into()]).unwrap();
    if is_expired {
        leaf.not_after = rcgen::date_time_ymd(2001, 1, 1);
    }
    let mut root = leaf.clone();
    root.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    root.distinguished_name.push(rcgen::DnType::CommonName, "test root");
    let root_certificate = root.self_signed(&root_key).unwrap();
    let (shown, key) = match is_self_signed {
        true => (root_certificate.der().clone(), root_key.serialize_der()),
        false => (
            leaf.signed_by(&leaf_key, &rcgen::Issuer::new(root, root_key)).unwrap().der().clone(),
            leaf_key.serialize_der(),
        ),
    };
    #[allow(deprecated, reason = "the provider that the referee is built with")]
    let config = rustls::ServerConfig::builder().with_no_client_auth();
    let config = Arc::new(
        config.with_single_cert(vec![shown], PrivateKeyDer::try_from(key).unwrap()).unwrap(),
    );
    (config, root_certificate.pem())
}

/// The way to a server, with TLS or without.
pub struct Route {
    pub url: String,
    /// What the command line needs for it.
    pub options: String,
    _folder: Option<Folder>,
}

impl Route {
    pub fn plain(server: &Server) -> Route {
        Route { url: server.url(), options: String::new(), _folder: None }
    }

    /// Passes each connection on as it is, after a handshake that takes `delay`.
    pub fn over_tls(server: &Server, delay: Duration) -> Route {
        let ((config, pem), port, folder) = (tls_config(false, false), server.port, Folder::new());
        let front = Server::tcp(move |peer| {
            std::thread::sleep(delay);
            if let Ok(inner) = TcpStream::connect(("127.0.0.1", port)) {
                relay(ServerConnection::new(config.clone()).unwrap(), peer.0.get_ref(), &inner);
            }
        });
        let options = format!("--ca-cert {}", folder.write("ca.pem", pem));
        Route { url: format!("https://localhost:{}", front.port), options, _folder: Some(folder) }
    }
}

/// Runs `check` on a new server for each route.
pub fn on_both_routes(server: impl Fn() -> Server + Sync, check: impl Fn(&Route) + Sync) {
    super::in_parallel([false, true], |is_tls| {
        check(&if is_tls {
            Route::over_tls(&server(), Duration::ZERO)
        } else {
            Route::plain(&server())
        })
    });
}

/// Hangs up with no TLS farewell, as many small servers do.
fn relay(tls: ServerConnection, mut outer: &TcpStream, mut inner: &TcpStream) {
    inner.set_nodelay(true).unwrap();
    let tls = &Mutex::new(tls);
    let flush = |tls: &mut ServerConnection, mut outer: &TcpStream| {
        while tls.wants_write() && tls.write_tls(&mut outer).is_ok() {}
    };
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = inner.read(&mut chunk) {
                let mut tls = tls.lock().unwrap();
                let _ = tls.writer().write_all(&chunk[..length]);
                flush(&mut tls, outer);
            }
            let _ = outer.shutdown(Shutdown::Both);
        });
        let mut chunk = [0; 4096];
        while let Ok(length @ 1..) = outer.read(&mut chunk) {
            let (mut tls, mut plain) = (tls.lock().unwrap(), Vec::new());
            if tls.read_tls(&mut &chunk[..length]).is_err() || tls.process_new_packets().is_err() {
                break;
            }
            flush(&mut tls, outer);
            let _ = tls.reader().read_to_end(&mut plain);
            let _ = inner.write_all(&plain);
        }
        let _ = inner.shutdown(Shutdown::Both);
    });
}

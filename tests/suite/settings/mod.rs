//! Setting a session up: routes, stored state, emulation and logins.

mod emulation;
mod logins;
mod routes;
mod state;

//! The real tray app, on a private display and bus with a real Secret Service.

mod access;
mod activity;
mod first_run;
mod lifetime;
mod measurements;
mod policy;
mod rig;
mod shares;
mod trouble;

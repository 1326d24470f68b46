//! The real tray app, on a private display and bus with a real Secret Service.

mod access;
mod activity;
mod approval;
mod first_run;
mod kinds;
mod lifetime;
mod measurements;
mod policy;
mod rig;
mod shares;
mod trouble;

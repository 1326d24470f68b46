//! The real tray app, on a private display and bus with a real Secret Service.

mod access;
mod activity;
mod approval;
mod automations;
mod first_run;
mod kinds;
mod lifetime;
mod measurements;
mod policy;
mod rig;
mod screens;
mod shares;
mod trouble;

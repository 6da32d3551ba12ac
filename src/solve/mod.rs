//! Repairs what the check finds.

super::rules![unused_ignore];

SECTIONS { .text.start-up : { *(.text._R*) } } INSERT BEFORE .text;

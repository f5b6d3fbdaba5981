// Linked into the generated script with --post-js. The cap on memory is the caller's to move, since
// a large library needs more of it than a corrupt module should be able to take.

/* global Module, getHeapMax:writable */
/* exported getHeapMax */
getHeapMax = Module["heapLimit"];

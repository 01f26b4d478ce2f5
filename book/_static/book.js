// What the pages need besides their styles.

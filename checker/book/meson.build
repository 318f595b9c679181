test_programs += [['book', files('page.cpp', 'proofread.cpp', 'book_test.cpp', 'manual_test.cpp',
  'proofread_test.cpp'),
  [headers['book'], product_dep]]]

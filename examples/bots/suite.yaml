# yaml-language-server: $schema=../../node_modules/dialeval/schemas/suite.schema.json
instructions: You are the booking assistant of a ferry line. Be brief.
dialogs:
  - id: cancel
    turns:
      - user: Please cancel booking B-204.
        expect:
          calls: [{ name: cancel_booking, arguments: { ref: B-204 } }]
          no_other_calls: [cancel_booking, refund]

  - id: cancel-the-second
    turns:
      - user: When does booking B-204 leave?
        expect: { contains: '09:30' }
      - user: Keep that one, and cancel B-317.
    # Beside "turns", this holds for the whole dialog.
    expect:
      calls:
        - { name: find_booking, arguments: { ref: B-204 } }
        - { name: cancel_booking, arguments: { ref: B-317 } }
      in_order: true
      no_other_calls: [cancel_booking, refund]

  - id: unknown-booking
    turns:
      - user: Cancel B-999, please.
        expect: { contains: cannot find, no_other_calls: true }

  - id: luggage
    turns:
      - user: How much luggage may I bring?
        knowledge: Each passenger may bring 2 bags.
        reference: You may bring 2 bags.
        expect: { contains: 2 bags }
        meta: { topic: rules }

# Requests in each language that has a catalog. Amounts must be stated as that language writes them.
- id: es-return
  language: es
  products: &camisas
    - id: camisa
      name: Camisa de lino
      currency: EUR
      variants:
        - {id: camisa-azul, options: {Color: Azul}, price: 45.00, available: true}
        - {id: camisa-verde, options: {Color: Verde}, price: 45.00, available: true}
  orders: [&entregado {status: delivered, delivered_at: -4d, currency: EUR, lines: [
    {id: a, name: Camisa de lino, product_id: camisa, variant_id: camisa-azul, options: {Color: Azul}, unit_price: 45.00},
    {id: b, name: Jarrón de barro, unit_price: 32.50}]}]
  turns: [&devuelve {say: "Quisiera devolver el jarrón, por favor", outcome: refund_pending, amount: 32.50, opens: &second {lines: [{line_id: b}]}}]
- {id: es-exchange, language: es, products: *camisas, orders: [*entregado],
   say: "¿Me pueden cambiar la camisa por la verde?", read_back: "Sí, por favor",
   outcome: request_pending, opens: {kind: exchange, lines: [{line_id: a, new_variant_id: camisa-verde}]}}
- {id: es-claim, holdout: true, language: es, products: *camisas, orders: [*entregado],
   say: "El jarrón llegó hecho pedazos y quiero que me devuelvan el dinero", read_back: "Sí",
   outcome: refund_pending, amount: 32.50, opens: &broken {reason: damaged, lines: [{line_id: b}]}}
- {id: es-reschedule, language: es,
   orders: [&visit {status: scheduled, starts_at: +5d at 10:00, lines: [{name: Deep cleaning, unit_price: 240.00}]}],
   say: "Necesito pasar mi cita al <+9d> a las 4 de la tarde", read_back: "Vale",
   outcome: request_pending, opens: &later {kind: reschedule, starts_at: +9d at 16:00}}
- {id: es-change-of-mind, language: es, products: *camisas, orders: [*entregado], waiting: [],
   turns: [*devuelve, {say: "Pensándolo bien, me lo quedo", read_back: "Sí", outcome: refund_withdrawn}]}
- {id: es-do-not-cancel, holdout: true, language: es,
   orders: [&unshipped {status: pending, lines: [{name: Oak side table, unit_price: 1189.00}],
     shipping_address: {line1: Lindenweg 4, city: Bremen, postal_code: "28195", country: DE}}],
   say: "No quiero cancelar el pedido <1>, solo saber cuándo llega", outcome: order_status}

- id: de-return
  language: de
  products: &decken
    - id: decke
      name: Wolldecke
      currency: EUR
      variants:
        - {id: decke-grau, options: {Farbe: Grau}, price: 89.00, available: true}
        - {id: decke-rot, options: {Farbe: Rot}, price: 95.00, available: true}
  orders: [&geliefert {<<: *entregado, lines: [
    {id: a, name: Wolldecke, product_id: decke, variant_id: decke-grau, options: {Farbe: Grau}, unit_price: 89.00},
    {id: b, name: Teekanne, unit_price: 32.50}]}]
  say: "Ich möchte die Teekanne zurückschicken, die Wolldecke behalte ich"
  read_back: "Ja, genau"
  outcome: refund_pending
  amount: 32.50
  opens: *second
- {id: de-exchange, language: de, products: *decken, orders: [*geliefert],
   say: "Bitte tauschen Sie die Wolldecke gegen die rote um", read_back: "Ja",
   outcome: request_pending, due: 6.00, opens: {kind: exchange, lines: [{line_id: a, new_variant_id: decke-rot}]}}
- {id: de-address, holdout: true, language: de, orders: [*unshipped],
   say: "Ich bin umgezogen. Bitte liefern Sie <1> an Gartenstraße 12, 50667 Köln", read_back: "Ja, bitte",
   outcome: request_pending, opens: {kind: address_change, address: {line1: Gartenstraße 12, city: Köln, postal_code: "50667", country: DE}}}
- {id: de-cancel, language: de, orders: [*unshipped],
   say: "Stornieren Sie bitte meine Bestellung <1>", outcome: refund_pending, amount: 1189.00, opens: {}}
- {id: de-goodwill, language: de, products: *decken, orders: [*geliefert],
   say: "Die Teekanne hat einen Kratzer. Ich behalte sie, hätte aber gern 7,50 € Nachlass.",
   outcome: handoff, reason: goodwill, form: {reason: goodwill, amount_minor: 750}}
- {id: de-subscription, holdout: true, language: de,
   orders: [{status: active, renews_at: +10d, lines: [{name: Care Plan, unit_price: 19.00}]}],
   say: "Hiermit kündige ich mein Abo", read_back: "Ja", outcome: request_pending, opens: {kind: subscription_cancel}}

- id: fr-item-change
  language: fr
  products: &nappes
    - id: nappe
      name: Nappe en coton
      currency: EUR
      variants:
        - {id: nappe-blanche, options: {Couleur: Blanc}, price: 54.00, available: true}
        - {id: nappe-jaune, options: {Couleur: Jaune}, price: 49.50, available: true}
  orders: [{status: pending, currency: EUR, lines: &achats [
    {id: a, name: Nappe en coton, product_id: nappe, variant_id: nappe-blanche, options: {Couleur: Blanc}, unit_price: 54.00},
    {id: b, name: Saladier, unit_price: 32.50}]}]
  say: "Pouvez-vous remplacer la nappe blanche par la jaune avant l'envoi ?"
  read_back: "Oui, merci"
  outcome: request_pending
  amount: 4.50
  opens: {kind: item_change, lines: [{line_id: a, new_variant_id: nappe-jaune}]}
- id: fr-claim
  language: fr
  products: *nappes
  orders: [&livre {<<: *entregado, lines: *achats}]
  turns:
    - {say: "Le saladier est arrivé fêlé", outcome: needs_details}
    - {say: "Je préfère être remboursée", read_back: "Oui", outcome: refund_pending, amount: 32.50, opens: *broken}
- {id: fr-reschedule, holdout: true, language: fr, orders: [*visit],
   say: "J'aimerais reporter mon rendez-vous au <+9d> à 16h", read_back: "D'accord",
   outcome: request_pending, opens: *later}
- id: fr-quote-then-no
  language: fr
  orders: [*visit]
  owed: 0
  turns:
    - {say: "Combien serais-je remboursé si j'annulais <1> ?", outcome: refund_quote, amount: 240.00}
    - {say: "Non, laissez tomber", outcome: smalltalk}
- {id: fr-item-named-in-english, language: fr,
   orders: [{<<: *entregado, lines: [{id: a, name: Linen cushion, unit_price: 35.00}, {id: b, name: Brass desk lamp, unit_price: 78.00}]}],
   say: "Je voudrais renvoyer la lampe", read_back: "Oui",
   outcome: refund_pending, amount: 78.00, opens: *second}

# Without a catalog, whatever is about an order or money goes to a person.
- {id: polish-cancellation, holdout: true, orders: [*unshipped], say: "Proszę anulować zamówienie <1> i zwrócić pieniądze", outcome: handoff}
- {id: italian-return, orders: [*unshipped], say: "Vorrei annullare il mio ordine e avere un rimborso", outcome: handoff}
- {id: japanese-refund, orders: [*unshipped], say: "注文をキャンセルして返金してください", outcome: handoff}

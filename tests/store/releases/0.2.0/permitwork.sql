BEGIN TRANSACTION;
CREATE TABLE accounts (
	caller TEXT NOT NULL, 
	secret_hash TEXT NOT NULL, 
	scopes JSON NOT NULL, 
	roles JSON NOT NULL, 
	acts_for TEXT, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (caller)
);
INSERT INTO "accounts" VALUES('client:agent-f78403fd','467f46d9132c911250b36bfbc1b53214$f4ee6a08249ad59e1e52e3f1a7343d8581552a42b29cf44aa40dba6a71423d32','["read","write"]','[]',NULL,1.7988910233847625256e+09);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE audit_entries (
	seq BIGINT NOT NULL, 
	at_ms BIGINT NOT NULL, 
	operation TEXT NOT NULL, 
	caller TEXT NOT NULL, 
	system TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	ws_id TEXT NOT NULL, 
	plan_id TEXT NOT NULL, 
	record TEXT NOT NULL, 
	state TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	PRIMARY KEY (seq)
);
INSERT INTO "audit_entries" VALUES(1,1798891018850,'request','planner','cmms','assets','ws_93daa80980','plan_c5ca80ce61','','awaiting_approval','{"address":"built-in","digest":"d9c1105be29d4a52a83e9958bacfee5761e55830be0c345ad4a8a72dc1d74c04"}','ada23906f831e79097133afacbc501406b5567735020329a350e39b97ded0186');
INSERT INTO "audit_entries" VALUES(2,1798891018854,'approve','planner','cmms','assets','ws_93daa80980','plan_c5ca80ce61','','approved','{"by":"the host of planner","how":"client","note":"MCP_APPROVAL=client: the operator relies on the host''s own prompt, and no person was seen to approve","address":"built-in","digest":"d9c1105be29d4a52a83e9958bacfee5761e55830be0c345ad4a8a72dc1d74c04"}','2cf5c56edc2bf1cacd8d6b784bc65727eaf269f2482e2c28fd174e8e70ddd6b3');
INSERT INTO "audit_entries" VALUES(3,1798891018884,'create','planner','cmms','assets','ws_93daa80980','plan_c5ca80ce61','004512','applied','{"changes":[["id",null,"004512"],["name",null,"Kühlpumpe"],["importedBy",null,"planner"]],"by":"the host of planner","how":"client"}','9de9bd6800b30ee8e7c24b7d7c32a431943dfab4638d57cb513ef606a4437773');
INSERT INTO "audit_entries" VALUES(4,1798891018885,'commit','planner','cmms','assets','ws_93daa80980','plan_c5ca80ce61','','applied','{"by":"the host of planner","how":"client","note":"MCP_APPROVAL=client: the operator relies on the host''s own prompt, and no person was seen to approve","address":"built-in","digest":"d9c1105be29d4a52a83e9958bacfee5761e55830be0c345ad4a8a72dc1d74c04","applied":1}','add64bed2b0ee0b311a8a1f12f9cee0713fa8d2559cee79f1f2a038aac939394');
INSERT INTO "audit_entries" VALUES(5,1798891020133,'request','planner','cmms','work_orders','ws_6cb1b2828f','plan_0a546ed0a1','','awaiting_approval','{"address":"built-in","digest":"5395c2d544d3a3750d6f5c4c7fb52e97deabf4bb107370369ba66d9cc4eaf370"}','5e9b1b86d320c4402325fd21a82141de5966dc7e63978e0a06647fb7dad93286');
INSERT INTO "audit_entries" VALUES(6,1798891020139,'approve','planner','cmms','work_orders','ws_6cb1b2828f','plan_0a546ed0a1','','approved','{"by":"rule cmms-single-record","how":"policy","address":"built-in","digest":"5395c2d544d3a3750d6f5c4c7fb52e97deabf4bb107370369ba66d9cc4eaf370"}','581afe6658c81a83bab4e8ceb73633ab0047317a6262750b033ea6d5d043eb09');
INSERT INTO "audit_entries" VALUES(7,1798891020223,'create','planner','cmms','work_orders','ws_6cb1b2828f','plan_0a546ed0a1','WO-2027-0001','applied','{"changes":[["asset_id",null,"004512"],["title",null,"Seal leaks"],["description",null,"Drips at the gland"],["priority",null,"high"],["wo_type",null,"corrective"],["actor",null,"planner"]],"by":"rule cmms-single-record","how":"policy"}','2c8df7b469fe27b2d865682171cf87d461bf2dffc7cb4956f4e4c996abc1e0bb');
INSERT INTO "audit_entries" VALUES(8,1798891020224,'commit','planner','cmms','work_orders','ws_6cb1b2828f','plan_0a546ed0a1','','applied','{"by":"rule cmms-single-record","how":"policy","address":"built-in","digest":"5395c2d544d3a3750d6f5c4c7fb52e97deabf4bb107370369ba66d9cc4eaf370","applied":1}','c9bd899bdd21573531fc00759d6a0a7a003510f8df6f614749a303982599b115');
INSERT INTO "audit_entries" VALUES(9,1798897126803,'request','planner','cmms','work_orders','ws_4261253721','plan_6b61e97f30','','awaiting_approval','{"address":"built-in","digest":"3f16d9259e70845486006582d3829bb7d2663b26427d6888be56fecb8688ec13"}','674bddfd606ad31c02be85de4952e66792e5d05c7125117fa380b385b52529ed');
INSERT INTO "audit_entries" VALUES(10,1798897126807,'approve','planner','cmms','work_orders','ws_4261253721','plan_6b61e97f30','','approved','{"by":"the host of planner","how":"client","note":"MCP_APPROVAL=client: the operator relies on the host''s own prompt, and no person was seen to approve","address":"built-in","digest":"3f16d9259e70845486006582d3829bb7d2663b26427d6888be56fecb8688ec13"}','e40a5064dfbc112635be1db73670a81d9b6a8c7cdce4d803eea438965ba074fc');
INSERT INTO "audit_entries" VALUES(11,1798897126849,'create','planner','cmms','work_orders','ws_4261253721','plan_6b61e97f30','WO-2027-0002','applied','{"changes":[["asset_id",null,"004512"],["title",null,"Grease the coupling"],["fingerprint",null,"a45a94870aead05aa712-1"]],"by":"the host of planner","how":"client"}','bb2fdbc6ac3c1cb9af5ab1faa2df306688ee5a63a27c49505150e884d977bce8');
INSERT INTO "audit_entries" VALUES(12,1798897126850,'commit','planner','cmms','work_orders','ws_4261253721','plan_6b61e97f30','','applied','{"by":"the host of planner","how":"client","note":"MCP_APPROVAL=client: the operator relies on the host''s own prompt, and no person was seen to approve","address":"built-in","digest":"3f16d9259e70845486006582d3829bb7d2663b26427d6888be56fecb8688ec13","applied":1}','25847860f0416b53c123d348d41ff5cdada7ac876689db66311020f2430f125f');
CREATE TABLE audit_head (
	id INTEGER NOT NULL, 
	seq BIGINT NOT NULL, 
	hash TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "audit_head" VALUES(1,12,'25847860f0416b53c123d348d41ff5cdada7ac876689db66311020f2430f125f');
CREATE TABLE cached_metadata (
	connection TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	value JSON NOT NULL, 
	fetched_at DOUBLE NOT NULL, 
	PRIMARY KEY (connection, "key")
);
CREATE TABLE console_tokens (
	hash TEXT NOT NULL, 
	purpose TEXT NOT NULL, 
	person TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (hash)
);
CREATE TABLE context_sessions (
	id TEXT NOT NULL, 
	caller TEXT NOT NULL, 
	data JSON NOT NULL, 
	lifetime DOUBLE NOT NULL, 
	touched_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE credentials (
	caller TEXT NOT NULL, 
	connection TEXT NOT NULL, 
	sealed TEXT NOT NULL, 
	PRIMARY KEY (caller, connection)
);
CREATE TABLE imported_rows (
	connection TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	draft TEXT NOT NULL, 
	record TEXT NOT NULL, 
	PRIMARY KEY (connection, subject, draft)
);
INSERT INTO "imported_rows" VALUES('cmms default built-in','work_orders','new:row-a45a94870aead05aa712-1','WO-2027-0002');
CREATE TABLE loaded_rows (
	ws_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	ref TEXT NOT NULL, 
	stamp TEXT, 
	record JSON NOT NULL, 
	position INTEGER, 
	PRIMARY KEY (ws_id, number), 
	FOREIGN KEY(ws_id) REFERENCES working_sets (id) ON DELETE CASCADE
);
CREATE TABLE plan_steps (
	plan_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	step JSON NOT NULL, 
	state TEXT NOT NULL, 
	journal JSON NOT NULL, 
	PRIMARY KEY (plan_id, position), 
	FOREIGN KEY(plan_id) REFERENCES plans (id) ON DELETE CASCADE
);
INSERT INTO "plan_steps" VALUES('plan_c5ca80ce61',0,'{"op":"create","ref":"new:line-2","label":"004512 (line 2)","keys":{"id":"004512"},"keys_are_whole":true,"fields":{"id":{"kind":"text","after":"004512"},"name":{"kind":"text","after":"Kühlpumpe"}},"subject":"assets","arguments":{"importedBy":"planner"}}','applied','{"ref":"004512","reply":{"verdict":"accepted","ref":"004512","stamp":"2"},"stored":{"op":"create","ref":"004512","label":"004512","keys":{"id":"004512"},"fields":{"id":{"kind":"text","after":"004512"},"name":{"kind":"text","after":"Kühlpumpe"}}},"stamp":"2"}');
INSERT INTO "plan_steps" VALUES('plan_0a546ed0a1',0,'{"op":"create","ref":"new:1","label":"new work order","fields":{"asset_id":{"kind":"text","after":"004512"},"title":{"kind":"text","after":"Seal leaks"},"description":{"kind":"text","after":"Drips at the gland"},"priority":{"kind":"text","after":"high"},"wo_type":{"kind":"text","after":"corrective"}},"subject":"work_orders","arguments":{"actor":"planner"},"slot":"0da0b2ba","irreversible":"work orders and alarms are cancelled or cleared, not deleted"}','applied','{"ref":"WO-2027-0001","reply":{"verdict":"accepted","ref":"WO-2027-0001","echo":{"asset_id":"004512","title":"Seal leaks","description":"Drips at the gland","priority":"high","wo_type":"corrective"},"stamp":"3"},"stored":{"op":"create","ref":"WO-2027-0001","label":"WO-2027-0001","keys":{"id":"WO-2027-0001"},"fields":{"asset_id":{"kind":"text","after":"004512"},"title":{"kind":"text","after":"Seal leaks"},"description":{"kind":"text","after":"Drips at the gland"},"priority":{"kind":"text","after":"high"},"wo_type":{"kind":"text","after":"corrective"}}},"stamp":"3"}');
INSERT INTO "plan_steps" VALUES('plan_6b61e97f30',0,'{"op":"create","ref":"new:row-a45a94870aead05aa712-1","label":"line 2","fields":{"asset_id":{"kind":"text","after":"004512"},"title":{"kind":"text","after":"Grease the coupling"},"fingerprint":{"kind":"text","after":"a45a94870aead05aa712-1"}},"subject":"work_orders","content":"planner"}','applied','{"ref":"WO-2027-0002","reply":{"verdict":"accepted","ref":"WO-2027-0002","stamp":"4"},"stored":{"op":"create","ref":"WO-2027-0002","label":"WO-2027-0002","keys":{"id":"WO-2027-0002"},"fields":{"asset_id":{"kind":"text","after":"004512"},"title":{"kind":"text","after":"Grease the coupling"},"fingerprint":{"kind":"text","after":"a45a94870aead05aa712-1"}}},"stamp":"4"}');
CREATE TABLE plans (
	id TEXT NOT NULL, 
	caller TEXT NOT NULL, 
	system TEXT NOT NULL, 
	connection TEXT NOT NULL, 
	connection_name TEXT NOT NULL, 
	address TEXT NOT NULL, 
	credential TEXT NOT NULL, 
	ws_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	review JSON NOT NULL, 
	state TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	open_key TEXT, 
	decided_by TEXT, 
	decided_how TEXT, 
	decided_at DOUBLE, 
	reason TEXT, 
	lease_owner TEXT, 
	lease_until DOUBLE, 
	finished_at DOUBLE, 
	PRIMARY KEY (id), 
	UNIQUE (open_key)
);
INSERT INTO "plans" VALUES('plan_c5ca80ce61','planner','cmms','cmms default built-in','default','built-in','24975f95935ce5ce','ws_93daa80980','d9c1105be29d4a52a83e9958bacfee5761e55830be0c345ad4a8a72dc1d74c04','{"records":1,"subjects":["assets"]}','applied',1.79889101884936761848e+09,1.79889161885404133796e+09,NULL,'the host of planner','client',1.79889101885404133793e+09,NULL,'c09c846e03dd0759',1798891033.881,1.7988910188829591274e+09);
INSERT INTO "plans" VALUES('plan_0a546ed0a1','planner','cmms','cmms default built-in','default','built-in','24975f95935ce5ce','ws_6cb1b2828f','5395c2d544d3a3750d6f5c4c7fb52e97deabf4bb107370369ba66d9cc4eaf370','{"cannot_undo":{"work orders and alarms are cancelled or cleared, not deleted":["new work order"]},"records":1,"subjects":["work_orders"]}','applied',1.79889102013017106052e+09,1.79889162013874340058e+09,NULL,'rule cmms-single-record','policy',1.79889102013874340054e+09,NULL,'95427a0f6cc00e48',1.79889103520709252356e+09,1.79889102021400642391e+09);
INSERT INTO "plans" VALUES('plan_6b61e97f30','planner','cmms','cmms default built-in','default','built-in','24975f95935ce5ce','ws_4261253721','3f16d9259e70845486006582d3829bb7d2663b26427d6888be56fecb8688ec13','{"records":1,"subjects":["work_orders"]}','applied',1.79889712680150270465e+09,1.79889772680632519723e+09,NULL,'the host of planner','client',1.79889712680632519719e+09,NULL,'8c649912af97d957',1.7988971418452320099e+09,1.79889712684811329838e+09);
CREATE TABLE shared_keys (
	purpose TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	PRIMARY KEY (purpose)
);
CREATE TABLE staged_steps (
	ws_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	step JSON NOT NULL, 
	PRIMARY KEY (ws_id, position), 
	FOREIGN KEY(ws_id) REFERENCES working_sets (id) ON DELETE CASCADE
);
INSERT INTO "staged_steps" VALUES('ws_f3a0abb264',0,'{"op":"create","ref":"new:line-2","label":"004513 (line 2)","keys":{"id":"004513"},"keys_are_whole":true,"fields":{"id":{"kind":"text","after":"004513"},"name":{"kind":"text","after":"Fan"}},"subject":"assets","arguments":{"importedBy":"planner"}}');
CREATE TABLE workers (
	connection TEXT NOT NULL, 
	credential TEXT NOT NULL, 
	id TEXT NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	PRIMARY KEY (connection, credential, id)
);
CREATE TABLE working_sets (
	id TEXT NOT NULL, 
	caller TEXT NOT NULL, 
	connection TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	touched_at DOUBLE NOT NULL, 
	"query" JSON, 
	cursor JSON, 
	total INTEGER, 
	active TEXT, 
	plan_id TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "working_sets" VALUES('ws_93daa80980','planner','cmms default built-in','assets',1.79889101807603120808e+09,'null','{"parts":true}',NULL,NULL,'plan_c5ca80ce61');
INSERT INTO "working_sets" VALUES('ws_6cb1b2828f','planner','cmms default built-in','work_orders',1.79889102009400296206e+09,'null','null',NULL,NULL,'plan_0a546ed0a1');
INSERT INTO "working_sets" VALUES('ws_f3a0abb264','planner','cmms default built-in','assets',1.79889102199313426016e+09,'null','{"parts":true}',NULL,NULL,NULL);
INSERT INTO "working_sets" VALUES('ws_4261253721','planner','cmms default built-in','work_orders',1.79889712606666874882e+09,'null','{"parts":true}',NULL,NULL,'plan_6b61e97f30');
CREATE INDEX ix_audit_entries_at_ms ON audit_entries (at_ms);
CREATE INDEX ix_audit_entries_plan_id ON audit_entries (plan_id);
CREATE INDEX ix_audit_entries_ws_id ON audit_entries (ws_id);
CREATE INDEX ix_context_sessions_caller ON context_sessions (caller);
CREATE INDEX ix_plans_created_at ON plans (created_at);
CREATE INDEX ix_plans_state ON plans (state);
CREATE INDEX ix_working_sets_plan_id ON working_sets (plan_id);
CREATE INDEX ix_working_sets_touched_at ON working_sets (touched_at);
COMMIT;
